"""The readable learners at their defaults, beside the figures recorded for Weka's."""

import statistics
from typing import Any

from benchmarks.data import DataSet
from benchmarks.measure import Run, heading, row

EVALUATION = {"folds": 10, "duplicates": "split"}

PAIRS = {
    "decision_tree": ("J48", "leaves"),
    "covering_rules": ("JRip", "rules"),
    "tree_rules": ("PART", "rules"),
    "naive_bayes": ("NaiveBayes", None),
}
Figure = tuple[float, float | None]


def run(run: Run) -> None:
    titles = [title for ours, (theirs, _) in PAIRS.items() for title in (f"`{ours}`", theirs)]
    title = f"Accuracy in % over 10 folds, ours repeated {run.repeats} times (leaves or rules)"
    heading(title, "Set", *titles)
    table = []
    for name, data in run.data.public.items():
        if data.weka and run.only in name:
            dataset_id = run.service.upload(data.path)["id"]
            table.append([one for ours in PAIRS for one in _pair(run, dataset_id, data, ours)])
            row(f"`{name}`", *map(_cell, table[-1]))
    if table:
        row("**Mean**", *(_cell(_mean(column), digits=2) for column in zip(*table, strict=True)))


def _pair(run: Run, dataset_id: str, data: DataSet, learner: str) -> list[Figure | None]:
    peer, size_name = PAIRS[learner]
    if peer not in data.weka:
        return [None, None]
    job = run.service.run_job(
        {
            "dataset_id": dataset_id,
            "target": data.target,
            "exclude": data.left_out,
            "metric": "accuracy",
            "learner": {"name": learner},
            "evaluation": EVALUATION | {"repeats": run.repeats},
        }
    )
    structure = run.service.call("GET", f"models/{job['model_id']}/structure")
    # Like Weka's counts, ours includes the catch-all rule.
    size = structure.get("n_leaves") or len(structure.get("rules", ())) or None
    recorded = data.weka[peer]
    return [
        (100 * job["summary"]["value"], size),
        (recorded["accuracy_pct"], recorded.get(size_name)),
    ]


def _mean(column: Any) -> Figure | None:
    figures = [figure for figure in column if figure is not None]
    if not figures:
        return None
    accuracies, sizes = zip(*figures, strict=True)
    return statistics.mean(accuracies), None if None in sizes else statistics.mean(sizes)


def _cell(figure: Figure | None, digits: int = 1) -> str:
    if figure is None:
        return ""
    return f"{figure[0]:.{digits}f}" + ("" if figure[1] is None else f" ({figure[1]:,.0f})")
