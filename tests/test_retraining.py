"""The recipe in docs/retraining.md, run as it is printed."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import polars as pl

from tests.calls import get

PAGE = Path(__file__).parents[1] / "docs" / "retraining.md"


def growing_export():
    """From week 2 there is a new plan, whose customers behave the other way round."""
    random, week = np.random.default_rng(0), np.repeat([1, 2, 3, 4], 200)
    usage, is_new_plan = random.normal(size=800).round(3), (week > 1) & (random.random(800) < 0.5)
    columns = {
        "customer_id": [f"C{row}" for row in range(800)],
        "plan": np.where(is_new_plan, "prepaid", "monthly"),
        "usage": usage,
        "churned": np.where((usage < 0) ^ is_new_plan, "yes", "no"),
    }
    return pl.DataFrame(columns)


def test_a_challenger_is_released_only_when_it_is_better_and_can_be_rolled_back(
    on_sqlite, tmp_path, missing
):
    if not all(map(shutil.which, ("bash", "curl", "jq"))):
        missing("bash, curl or jq is not installed")
    client, export = on_sqlite.serve().client, growing_export()
    page = PAGE.read_text(encoding="utf-8").replace("http://127.0.0.1:8000", str(client.base_url))
    shared, first_week, weekly, rollback = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)

    def run(script, week, refusal=None):
        export[: 200 * week].write_csv(tmp_path / "export.csv")
        command = ["bash", "-c", shared + script]
        ran = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True, check=False)
        assert (ran.returncode != 0) == bool(refusal), ran.stderr
        assert (refusal or "") in ran.stderr
        return [get(client, f"/v1/aliases/{name}")["model_id"] for name in ("live", "challenger")]

    first, _ = run(first_week, 1)
    live, second = run(weekly, 2)
    assert live == first != second
    live, third = run(weekly, 3)
    assert live == second != third
    assert run(weekly, 3, refusal="no_unseen_rows") == [second, third]
    live, fourth = run(weekly, 4)
    assert live == second
    assert run(rollback, 4) == [first, fourth]
