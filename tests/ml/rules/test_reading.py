"""Applying the rules by hand, from their JSON or their text, gives the model's predictions."""

import json
import re
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from foldwise.ml.structure.text import as_text
from tests.ml import by_hand
from tests.ml.rules.samples import ORDERINGS, fit, mixed_sample, naming_of

OPTIONS = [
    ("covering_rules", {}),
    ("covering_rules", {"pruning": "none", "quality": "laplace", "beam_width": 3}),
    ("tree_rules", {}),
    ("tree_rules", {"categorical_split": "multiway", "pruning": "none", "dropping": "holdout"}),
    ("tree_rules", {"oblique": True, "categorical_split": "one_vs_rest", "pruning": "none"}),
]


@pytest.fixture(
    scope="module",
    params=list(product(OPTIONS, ORDERINGS, (2, 3))),
    ids=lambda case: "-".join(map(str, [case[0][0], *case[0][1].values(), *case[1:]])),
)
def case(request):
    (name, params), ordering, n_classes = request.param
    train = mixed_sample(seed=n_classes, n_classes=n_classes)
    model = fit(name, train, ordering=ordering, **params)
    values = train.features.values.copy()
    values[1::6, 2] = -1
    values[3::10, 0] = np.nan
    return train, model, naming_of(train), values


def as_record(row):
    cells = {f"x{at}": None if np.isnan(value) else value for at, value in enumerate(row)}
    return cells | {name: f"c{cells[name]:.0f}" for name in ("x2", "x3") if cells[name] is not None}


def passes_json(condition, record):
    terms = condition["terms"]
    cells = [record[one["column"]] for one in terms or [condition]]
    if None in cells:
        return condition["if_missing"]
    value = sum(one["weight"] * record[one["column"]] for one in terms) if terms else cells[0]
    match condition["operator"]:
        case "<=" | ">" as operator:
            return (value <= condition["value"]) == (operator == "<=")
        case "in" | "not_in" as operator:
            return (value in condition["values"]) == (operator == "in")
        case operator:
            return operator == "is_present"


def passes_text(text, record):
    return by_hand.passes(text[1:-1] if text.startswith("(") else text, record)


def deciding(rules, ordered, passes, record):
    """The places of the rules that have a say on a record. Each rule is a list of conditions."""
    fired = [at for at, rule in enumerate(rules) if all(passes(one, record) for one in rule)]
    return fired[:1] if ordered else fired[:-1] or fired


def read_json(model, naming, values):
    structure = json.loads(model.structure(naming).model_dump_json())
    conditions = [rule["conditions"] for rule in structure["rules"]]
    assert [bool(one) for one in conditions] == [True] * (len(conditions) - 1) + [False]
    records = map(as_record, values)
    says = [deciding(conditions, structure["ordered"], passes_json, one) for one in records]
    return structure["rules"], says


def test_the_json_gives_the_models_probabilities(case):
    _, model, naming, values = case
    rules, says = read_json(model, naming, values)
    expected = [np.mean([rules[at]["probabilities"] for at in say], axis=0) for say in says]
    assert len(rules) > 1
    assert_allclose(model.predict(values), expected, atol=1e-12)


def test_the_text_gives_the_models_predictions(case):
    _, model, naming, values = case
    lines = as_text(model.structure(naming)).splitlines()
    ordered = not lines[0].startswith("#")
    pattern = r"(?:IF (.+) THEN|ELSE) (k\d) \(support [^)]+\)(?: \[(.+)\])?"
    rules = [re.fullmatch(pattern, line).groups() for line in lines[not ordered :]]
    conditions = [tests.split(" AND ") if tests else [] for tests, _, _ in rules]
    probabilities = model.predict(values)
    labels = naming.decision.decide(probabilities)
    for row, expected, label in zip(values, probabilities, labels, strict=True):
        say = deciding(conditions, ordered, passes_text, as_record(row))
        if ordered:
            assert rules[say[0]][1] == f"k{label}"
        else:
            votes = [[float(vote.split()[1]) for vote in rules[at][2].split(", ")] for at in say]
            assert_allclose(np.mean(votes, axis=0), expected, atol=1e-6)


def test_support_and_confidence_are_what_counting_gives(case):
    train, model, naming, _ = case
    rules, says = read_json(model, naming, train.features.values[train.rows])
    for place, rule in enumerate(rules):
        labels = [
            f"k{label}" for label, say in zip(train.labels, says, strict=True) if place in say
        ]
        assert rule["support"] == len(labels)
        assert rule["counts"] == [labels.count(label) for label in naming.classes]
        assert rule["confidence"] == (labels.count(rule["label"]) / len(labels) if labels else None)


def test_rules_say_nothing_twice(case):
    _, model, naming, _ = case
    rules = model.structure(naming).rules
    assert len({frozenset(one.text for one in rule.conditions) for rule in rules}) == len(rules)
    for rule in rules:
        plain = [one for one in rule.conditions if one.column]
        assert len({(one.column, one.operator) for one in plain}) == len(plain)
