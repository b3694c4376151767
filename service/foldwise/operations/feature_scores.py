"""Scoring a dataset's columns against a target."""

import math

import numpy as np

from foldwise.contract.base import Page
from foldwise.contract.feature_scores import FeatureScore, FeatureScoreOptions
from foldwise.contract.requests import Experiment
from foldwise.ml.jobs import choices
from foldwise.ml.preparation.features import Sample
from foldwise.ml.preparation.inputs import feature_owners, read_inputs, to_features
from foldwise.ml.procedure.feature_scores import rank_columns
from foldwise.operations.datasets import open_dataset
from foldwise.operations.service import Service


def feature_scores(
    service: Service, dataset_id: str, options: FeatureScoreOptions
) -> Page[FeatureScore]:
    """Of the columns that a job would take as its features, best first."""
    table = open_dataset(service, dataset_id).table
    table.require("target", [options.target])
    request = Experiment(kind="train", dataset_id=dataset_id, target=options.target)
    target = choices.choose_target(request, table, service.settings)
    names, _ = choices.choose_features(request, table, {options.target: "the target"})
    inputs, columns = read_inputs(table, table.read(names), names, {}, target.rows)
    rows = np.arange(len(target.rows))
    sample = Sample(to_features(inputs, columns), rows, target.labels, len(target.classes))
    best_cut = options.split == "best"
    ranked = rank_columns(sample, feature_owners(inputs), options.criterion, options.bins, best_cut)
    return options.of(
        [
            FeatureScore(column=names[place], score=None if math.isinf(score) else score)
            for place, score in zip(*ranked, strict=True)
        ]
    )
