"""The job requests that `/docs` offers. Each works as it stands."""

from foldwise.api.openapi import json_content, request_body
from foldwise.operations import examples

_ON_IRIS = {"dataset_id": examples.DATASET_ID, "target": "species"}

_EXAMPLES = {
    "A tree, by 10-fold cross-validation": _ON_IRIS | {"learner": {"name": "decision_tree"}},
    "A small forest, by repeated holdout": _ON_IRIS
    | {
        "learner": {"name": "random_forest", "params": {"n_trees": 50}},
        "evaluation": {"method": "holdout", "train_fraction": 0.8, "repeats": 5},
        "seed": 1,
    },
    "A tree that is tuned, and whose features are selected, inside each fold": _ON_IRIS
    | {
        "learner": {"name": "decision_tree", "grid": "default"},
        "selection": {"method": "filter", "criterion": "fisher", "k": 4},
    },
    "A sweep over a tree's depth": _ON_IRIS
    | {"kind": "sweep", "learner": {"name": "decision_tree", "grid": {"max_depth": [1, 2, 3]}}},
    "Which learner should I use?": _ON_IRIS | {"kind": "compare"},
    "Neighbours on two kernel principal components": _ON_IRIS
    | {"learner": {"name": "knn"}, "projection": {"method": "kernel_pca", "components": 2}},
    "Three clusters, by kernel k-means": _ON_IRIS
    | {"kind": "cluster", "clusters": 3, "kernel": "rbf"},
    "Two coordinates for each row, to plot": _ON_IRIS
    | {"kind": "project", "projection": {"method": "kernel_pca", "components": 2}},
    "Predict a whole dataset, once a model is trained": {
        "kind": "predict",
        "dataset_id": examples.DATASET_ID,
        "model_id": examples.MODEL_ID,
    },
}

JOB_BODY = request_body(json_content("JobRequest", _EXAMPLES))
