"""What a request leaves open about its columns and classes, settled or refused."""

from collections.abc import Sequence

import polars as pl

from foldwise.contract.base import Label
from foldwise.contract.datasets import Column, ColumnType
from foldwise.contract.limits import Limits
from foldwise.contract.requests import AnyJob, Experiment, LearningJob
from foldwise.contract.results import Finding, MetricName
from foldwise.errors import InvalidInput, listed, quoted
from foldwise.ml.compiled.layout import Integers
from foldwise.ml.findings import table as findings
from foldwise.ml.learners.base import Params, Shape
from foldwise.ml.learners.priors import priors_of
from foldwise.ml.preparation.inputs import DATE_PARTS, read_inputs
from foldwise.ml.preparation.table import StoredTable
from foldwise.ml.preparation.target import Target, read_target

IMBALANCED_BELOW = 0.2
MANY_CATEGORIES = 50


def require_columns(request: LearningJob, table: StoredTable, tested: StoredTable) -> None:
    """Refuse a field that names a column which is not there."""
    table.require("features", request.features or ())
    table.require("exclude", request.exclude)
    table.require("types", request.types)
    tested.require("id_column", [request.id_column])
    tested.require("keep_columns", request.keep_columns)


def check_types(
    request: LearningJob, table: StoredTable, features: Sequence[str], rows: Integers
) -> None:
    """Refuse a feature whose cells cannot be read as the type that `types` gives it."""
    retyped = [name for name in features if name in request.types]
    read_inputs(table, table.read(retyped), retyped, request.types, rows)


def shape_of(request: LearningJob, table: StoredTable, class_counts: Integers) -> Shape:
    """From the profiles of the chosen features, without decoding them."""
    n_numeric, n_categories = 0, []
    for name in request.features or ():
        if (column_type := _type(request, table, name)) in ("numeric", "datetime"):
            n_numeric += len(DATE_PARTS) if column_type == "datetime" else 1
        else:
            n_categories.append(table.columns[name].n_distinct)
    return Shape(class_counts, n_numeric, n_categories)


def choose_target(request: Experiment, table: StoredTable, limits: Limits) -> Target:
    """The target's classes, if it has any to speak of."""
    name, column = request.target, table.columns[request.target]
    cells = table.read([name])[name]
    if request.types.get(name) != "categorical":
        _refuse_non_classes(column, cells, table.n_rows - column.n_missing)
    if column.n_distinct > limits.max_classes:
        raise InvalidInput(
            "too_many_classes",
            f"Column {quoted(name)} has {column.n_distinct:,} classes, past "
            f"{limits.describe('max_classes')}. Merge the rare ones.",
        )
    target = read_target(name, cells, table.rules[name])
    if len(target.classes) < 2:
        holds = f"only the class {listed(target.classes)}" if target.classes else "no value"
        raise InvalidInput(
            "single_class",
            f"Column {quoted(name)} has {holds}. A classifier needs rows of two or more classes.",
        )
    return target


def _refuse_non_classes(column: Column, cells: pl.Series, n_labelled: int) -> None:
    name, n_distinct = quoted(column.name), column.n_distinct
    fix = 'If its values really are classes, give it the type "categorical" in `types`.'
    if column.type == "numeric":
        is_whole = cells.dtype.is_integer() or (cells == cells.floor()).all()
        if n_distinct > (max(20, n_labelled / 10) if is_whole else min(10, max(2, n_labelled / 2))):
            raise InvalidInput(
                "continuous_target",
                f"Column {name} has {n_distinct:,} distinct numbers, which looks like a "
                f"measurement. Choose a column of classes, or bin this one. {fix}",
            )
    elif column.type != "categorical":
        raise InvalidInput(
            "continuous_target" if column.type == "datetime" else "unusable_target",
            f"Column {name} has the type {column.type}, with {n_distinct:,} distinct values. "
            f"Choose a column of classes. {fix}",
        )


def choose_positive(request: Experiment, target: Target) -> tuple[Label | None, list[Finding]]:
    """The class that two-class metrics are about."""
    classes = target.classes
    if request.positive_label is not None:
        named = classes[target.find(request.positive_label)]
        if len(classes) > 2:
            raise InvalidInput(
                "not_two_classes",
                f"`positive_label` needs two classes, and {quoted(request.target)} has "
                f"{len(classes)}. Leave it out: `per_class` scores each against the rest.",
            )
        return named, []
    if len(classes) > 2:
        return None, []
    if (true_side := target.true_side()) is not None:
        return classes[true_side], []
    rarer = classes[int(target.counts[1] <= target.counts[0])]
    return rarer, [findings.positive_label_guessed(request.target, rarer)]


def choose_metric(request: Experiment, target: Target, candidates: Sequence[Params]) -> MetricName:
    """The headline metric: one that always answering the common class cannot do well on."""
    if request.has_costs:
        return "expected_cost"
    if request.class_weight is not None or request.threshold == "tune" or has_priors(candidates):
        return "balanced_accuracy"
    return accuracy_for(target.counts)


def accuracy_for(class_counts: Integers) -> MetricName:
    """Balanced, if one of two classes is rare."""
    is_rare = len(class_counts) == 2 and class_counts.min() < IMBALANCED_BELOW * class_counts.sum()
    return "balanced_accuracy" if is_rare else "accuracy"


def has_priors(candidates: Sequence[Params]) -> bool:
    return any(priors_of(params) != "empirical" for params in candidates)


def choose_id_column(request: AnyJob, table: StoredTable, tested: StoredTable) -> str | None:
    """The column that names each tested row."""
    if request.id_column is not None:
        return request.id_column
    identifiers = [name for name in table.columns if _type(request, table, name) == "identifier"]
    is_sole = len(identifiers) == 1 and identifiers[0] in tested.columns
    return identifiers[0] if is_sole else None


def choose_features(
    request: LearningJob, table: StoredTable, reserved: dict[str, str]
) -> tuple[list[str], list[Finding]]:
    """The columns to learn from, in the dataset's order. `reserved` says what others are for."""
    left_out = {*reserved, *request.exclude}
    ignored = []
    if request.features is None:
        left_out |= set() if request.id_column is None else {request.id_column}
        names = [name for name in table.columns if name not in left_out]
        ignored = [name for name in names if _type(request, table, name) in ("identifier", "text")]
        left_out |= set(ignored)
    else:
        _refuse_unusable(request, table, request.features, reserved)
        left_out |= table.columns.keys() - request.features
    columns = [column for name, column in table.columns.items() if name not in left_out]
    if not any(column.n_distinct + (column.n_missing > 0) > 1 for column in columns):
        why = (
            f" Left out as identifiers or text: {listed(ignored)}; see `types`." if ignored else ""
        )
        raise InvalidInput(
            "no_features",
            f"No feature is left that varies, so there is nothing to learn from.{why}",
        )
    found = [findings.column_ignored(ignored)] if ignored else []
    found += [
        findings.high_cardinality(column)
        for column in columns
        if _type(request, table, column.name) == "categorical"
        and column.n_distinct > max(MANY_CATEGORIES, (table.n_rows - column.n_missing) / 20)
    ]
    return [column.name for column in columns], found


def _refuse_unusable(
    request: LearningJob, table: StoredTable, names: list[str], reserved: dict[str, str]
) -> None:
    for name in names:
        if name in reserved:
            raise InvalidInput(
                "reserved_column",
                f"{quoted(name)} is {reserved[name]}, so it cannot be a feature too. Remove it "
                "from `features`.",
            )
        if _type(request, table, name) == "text":
            raise InvalidInput(
                "text_feature",
                f"{quoted(name)} is free text, which no learner takes. Remove it from `features`, "
                'or give it the type "categorical" in `types`.',
            )


def _type(request: AnyJob, table: StoredTable, name: str) -> ColumnType:
    types = request.types if isinstance(request, LearningJob) else {}
    return types.get(name, table.columns[name].type)
