"""The contributor page's learner, registered as the page says."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_wine
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import scale

from foldwise.ml.threads import ONE_THREAD
from tests.ml.engine import sample

ROOT = Path(__file__).parents[1]
(MODULE,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/contributing.md").read_text(), re.S)
REGISTRY_LINE = """
from foldwise.ml.learners import LEARNERS
LEARNERS[NearestMean.name] = NearestMean()
"""


def test_the_example_is_scikit_learns_nearest_centroid():
    names = {}
    exec(MODULE, names)
    values, labels = load_wine(return_X_y=True)
    params = names["NearestMeanParams"](shrinkage=0)
    fitted = names["NearestMean"]().fit(sample(values, labels), params, 0, ONE_THREAD)
    expected = NearestCentroid().fit(scale(values), labels).predict(scale(values))
    assert np.array_equal(fitted.predict(values).argmax(axis=1), expected)


def test_the_example_passes_the_contract_suite_once_registered(tmp_path):
    (tmp_path / "nearest_mean.py").write_text(MODULE + REGISTRY_LINE)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    options = ["-p", "nearest_mean", "-p", "no:cacheprovider", "-k", "nearest_mean"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "tests/ml/test_contract.py", *options],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout  # It is not 0 if no test ran.
