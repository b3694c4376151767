"""The README's walk-through, run as it is printed."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from foldwise.operations.examples import bundled_csv

README = Path(__file__).parents[1] / "README.md"


def test_the_curl_commands_go_from_a_file_to_a_prediction(on_sqlite, tmp_path, missing):
    if not all(map(shutil.which, ("bash", "curl", "jq"))):
        missing("bash, curl or jq is not installed")
    script = re.search(r"```sh\n(API=.*?)```", README.read_text(encoding="utf-8"), re.DOTALL)[1]
    script = script.replace("http://127.0.0.1:8000", str(on_sqlite.serve().client.base_url))
    (tmp_path / "iris.csv").write_bytes(bundled_csv("iris", "species"))
    output = subprocess.check_output(["bash", "-euc", script], cwd=tmp_path, text=True)
    assert json.JSONDecoder().raw_decode(output)[0]["test"]["accuracy"]["value"] > 0.9
    assert "THEN setosa (support 50, confidence 1.0)" in output
    assert json.loads(output.splitlines()[-1])["predictions"] == ["setosa"]
    assert b"load_model" in (tmp_path / "model.pkl").read_bytes()
