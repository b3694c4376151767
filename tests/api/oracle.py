"""What scikit-learn makes of a job's stored predictions. None marks an undefined metric."""

import warnings

import numpy as np
from sklearn import metrics as sk


def quietly(function, *arguments, **options):
    with warnings.catch_warnings(action="ignore"):
        return function(*arguments, **options)


def scores(actual, label, probabilities, positive):
    """Classes are places in `classes`. Macro averages run over those present in `actual`."""
    return quietly(_scores, actual, label, probabilities, positive)


def _scores(actual, label, probabilities, positive):
    every, present = np.arange(probabilities.shape[1]), np.unique(actual)
    about = present if positive is None else [positive]
    has_them, has_two = np.isin(about, present).all(), len(present) > 1
    rates = sk.precision_recall_fscore_support(
        actual, label, labels=about, average="macro", zero_division=0
    )

    def area(function):
        return np.mean([function(actual == one, probabilities[:, one]) for one in about])

    return {
        "accuracy": sk.accuracy_score(actual, label),
        "balanced_accuracy": sk.balanced_accuracy_score(actual, label),
        "precision": rates[0] if has_them else None,
        "recall": rates[1] if has_them else None,
        "f1": rates[2] if has_them else None,
        "roc_auc": area(sk.roc_auc_score) if has_two else None,
        "average_precision": area(sk.average_precision_score) if has_them else None,
        "f1_macro": sk.f1_score(actual, label, labels=present, average="macro"),
        "f1_weighted": sk.f1_score(actual, label, average="weighted"),
        "mcc": sk.matthews_corrcoef(actual, label) if has_two else None,
        "kappa": sk.cohen_kappa_score(actual, label) if has_two else None,
        "log_loss": sk.log_loss(actual, probabilities, labels=every),
        "brier": sk.brier_score_loss(actual, probabilities, labels=every),
    }
