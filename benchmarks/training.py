"""From `POST /v1/jobs?wait=` to the finished job, beside a peer on the same folds."""

import re
from dataclasses import dataclass, field
from typing import Any

from sklearn.model_selection import PredefinedSplit

from benchmarks import peers
from benchmarks.data import DataSet
from benchmarks.equals import ON_VECTORS
from benchmarks.measure import Run, duration, heading, row, verdict

UNPRUNED = {"criterion": "gini", "pruning": "none", "min_samples_leaf": 1}
DEPTHS = {"max_depth": list(range(2, 22, 2))}
FIVE_FOLDS = {"folds": 5}
NEIGHBOURS = {"k": list(range(1, 30, 2))}
MARGINS = {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.003, 0.01, 0.03]}
ROUNDS = {"n_rounds": list(range(10, 101, 10))}


@dataclass(frozen=True)
class Workload:
    title: str
    learner: str
    targets: dict[str, float | None]  # By data set: how many times the peer's speed.
    params: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    evaluation: dict[str, Any] = field(default_factory=lambda: {"folds": 10})
    nested: bool = False
    headlines: tuple[str, ...] = ()  # The sets that `--targets` runs, beside the first.


def _also(name: str, target: float) -> dict[str, float | None]:
    """A target that must hold on two more sets."""
    return dict.fromkeys([name, "satimage", "magic"], target)


_UNTUNED = dict.fromkeys(["hiva", "seeded-10000"])
WORKLOADS = [
    Workload(
        "Unpruned tree",
        "decision_tree",
        {"adult": 3, "letter": 3, "iris": 1, **_UNTUNED, "seeded-100000": None},
        UNPRUNED,
        headlines=("letter", "iris"),
    ),
    Workload(
        "Forest of 100",
        "random_forest",
        {"adult": 2, "letter": 2, **_UNTUNED},
        headlines=("letter",),
    ),
    Workload("Naive Bayes", "naive_bayes", {"adult": None, "letter": None, **_UNTUNED}),
    Workload(
        "Sweep of 10 tree depths",
        "decision_tree",
        {"adult": None},
        UNPRUNED,
        DEPTHS,
    ),
    Workload(
        "Sweep of 4 forest sizes",
        "random_forest",
        {"satimage": None},
        grid={"n_trees": [10, 25, 50, 100]},
    ),
    Workload("k-NN", "knn", dict.fromkeys(["letter", "adult", "seeded-10000"])),
    Workload("Sweep of 15 k", "knn", _also("letter", 8), grid=NEIGHBOURS),
    Workload("Nested tuning of 15 k", "knn", {"letter": 8}, grid=NEIGHBOURS, nested=True),
    Workload(
        "RBF SVM, 5 folds",
        "svm",
        _also("spambase", 2.5) | dict.fromkeys(["letter", "seeded-10000"]),
        evaluation=FIVE_FOLDS,
    ),
    Workload(
        "Sweep of 4 C x 4 gamma, 5 folds", "svm", _also("spambase", 8), {}, MARGINS, FIVE_FOLDS
    ),
    Workload(
        "Nested tuning of 4 C x 4 gamma, 5 folds",
        "svm",
        {"spambase": 8},
        {},
        MARGINS,
        FIVE_FOLDS,
        True,
    ),
    Workload("Boosting", "gradient_boosting", _also("adult", 0.9) | {"seeded-10000": None}),
    Workload("Sweep of 10 round counts", "gradient_boosting", _also("adult", 4), grid=ROUNDS),
    Workload(
        "Nested tuning of 10 round counts",
        "gradient_boosting",
        {"adult": 4},
        grid=ROUNDS,
        nested=True,
    ),
    Workload(
        "Nested tuning of 10 tree depths",
        "decision_tree",
        {"adult": 3},
        UNPRUNED,
        DEPTHS,
        nested=True,
    ),
    Workload(
        "Logistic regression",
        "logistic_regression",
        dict.fromkeys(["adult", "letter", "seeded-10000"]),
    ),
    Workload(
        "Naive Bayes, leave-one-out",
        "naive_bayes",
        {"spambase": 50},
        evaluation={"method": "leave_one_out"},
    ),
    Workload(
        "Covering rules",
        "covering_rules",
        {
            "magic": 10,
            "pendigits": 10,
            "satimage": 10,
            **dict.fromkeys(["letter", "adult", "fars"]),
        },
    ),
]


def run(run: Run) -> None:
    columns = "Workload", "Ours", "Peer", "Its time", "Ratio", "Target", "Accuracy: ours, peer's"
    heading("Training: 10 folds unless it says otherwise, and the final fit", *columns)
    for workload in WORKLOADS:
        for name, target in workload.targets.items():
            title = f"{workload.title}, `{name}`"
            is_headline = name == next(iter(workload.targets)) or name in workload.headlines
            if not re.search(run.only, title) or (run.targets and not (target and is_headline)):
                continue
            (seconds, accuracy), rivals = _measure(run, workload, run.data[name])
            if not rivals:
                row(title, duration(seconds), "", "", "", "", f"{accuracy:.3f}")
            for peer, (theirs, their_accuracy) in rivals.items():
                ratio = theirs / seconds
                cells = duration(seconds), peer, duration(theirs), f"{ratio:.1f}x"
                row(title, *cells, verdict(ratio, target), f"{accuracy:.3f}, {their_accuracy:.3f}")


def _measure(run: Run, workload: Workload, data: DataSet) -> tuple[Any, dict[str, Any]]:
    """Our seconds and accuracy, and each peer's at its fastest."""
    service = run.service
    request = {
        "dataset_id": service.upload(data.path)["id"],
        "target": data.target,
        "metric": "accuracy",
        "evaluation": workload.evaluation | {"duplicates": "split"},
    }
    folds = service.folds(service.run_job(request | {"learner": {"name": "majority"}}))
    request["learner"] = {"name": workload.learner, "params": workload.params}
    if workload.grid:
        request["kind"] = "train" if workload.nested else "sweep"
        request["learner"]["grid"] = workload.grid
    contenders = {"ours": lambda: service.run_job(request)["summary"]["value"]}
    if workload.learner == "covering_rules":
        return run.medians(contenders)["ours"], _jrip(run, data)

    arrays = data.points() if workload.learner in ON_VECTORS else data.arrays()
    splits = list(PredefinedSplit(folds).split())
    for name, estimator in peers.estimators(workload.learner, data.categorical()).items():
        contenders |= peers.cross_validators(
            name, estimator, workload.grid, arrays, splits, workload.nested
        )
    timings = run.medians(contenders)
    ours = timings.pop("ours")
    fastest = {}
    for name, timing in sorted(timings.items(), key=lambda item: item[1]):
        fastest.setdefault(name.partition(",")[0], (name, timing))
    return ours, dict(fastest.values())


def _jrip(run: Run, data: DataSet) -> dict[str, Any]:
    recorded = data.weka.get("JRip")
    if recorded is None:
        return {}
    if run.weka is None:
        return {"JRip, as recorded": (recorded["cv_s"], recorded["accuracy_pct"] / 100)}
    frame = data.frame()
    labels = frame[data.target].rank("dense")
    features = frame.drop(data.target)
    lines = [
        "@relation table",
        *(f"@attribute x{place} numeric" for place in range(features.width)),
    ]
    lines += [f"@attribute y {{{','.join(map(str, labels.unique()))}}}", "@data"]
    text = "\n".join([*lines, features.with_columns(labels).write_csv(include_header=False)])
    path = run.data.write("jrip", text.encode())
    return {"JRip": peers.jrip(run.weka, path.replace(path.with_suffix(".arff")))}
