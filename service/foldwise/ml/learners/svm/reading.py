"""An SVM as something to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.contract.structure.svm import Machine, SupportVector, SvmStructure, Weight
from foldwise.ml.compiled.kernels.state import BIAS, GAP, OBJECTIVE, REST, SQUARED_NORM, TOLERANCE
from foldwise.ml.compiled.layout import Floats, Integers
from foldwise.ml.kernels.functions import CONSTANTS, Kernel
from foldwise.ml.learners.svm.layout import Layout, machine_table
from foldwise.ml.preparation.features import Sample
from foldwise.ml.preparation.vectors import Vectoriser
from foldwise.ml.structure.dimensions import describe_dimension, in_column_units, spell_dimension
from foldwise.ml.structure.naming import Naming, spell, spell_feature, spell_number
from foldwise.ml.structure.text import table_lines, text_lines

MOST_SHOWN = 2000
MOST_MACHINES_SHOWN = 5000
MOST_CELLS_SHOWN = 200_000


@dataclass(frozen=True)
class Summary:
    """What is kept of the support vectors for reading alone."""

    by_class: Integers  # How many there are.
    by_machine: Integers
    rows: Integers  # Of those shown: the place in the dataset,
    labels: Integers
    values: Floats  # (shown, features)
    coefficients: Floats  # (shown, classes)

    @classmethod
    def of(cls, train: Sample, layout: Layout, coefficients: Floats) -> Summary:
        """From (classes, points)."""
        labels, sizes = train.labels[layout.places], np.abs(coefficients).sum(axis=0)
        used = np.flatnonzero(sizes)
        n_cells = train.features.values.shape[1] + train.n_classes
        shown = used[np.argsort(-sizes[used], kind="stable")]
        shown = shown[: min(MOST_SHOWN, MOST_CELLS_SHOWN // n_cells)]
        shown = shown[np.argsort(layout.places[shown])]
        filed = np.stack(
            [np.bincount(labels[row != 0], None, len(coefficients)) for row in coefficients]
        )
        first, second = layout.machines.T
        in_pair = filed[first, second] + filed[second, first]
        places = layout.places[shown]
        return cls(
            by_class=np.bincount(labels[used], minlength=train.n_classes),
            by_machine=np.where(second == REST, filed.sum(axis=1)[first], in_pair),
            rows=train.dataset_rows[places],
            labels=labels[shown],
            values=train.features.values[train.rows[places]],
            coefficients=np.ascontiguousarray(coefficients[:, shown].T),
        )


def read_machines(
    vectoriser: Vectoriser,
    kernel: Kernel,
    machines: Integers,
    reports: Floats,
    weights: Floats,
    summary: Summary,
    naming: Naming,
) -> SvmStructure:
    n_machines, shown = len(machines), slice(MOST_MACHINES_SHOWN)
    machines, reports, weights = machines[shown], reports[shown], weights[shown]
    intercepts, described = reports[:, BIAS], None
    if kernel.name == "linear":
        per_unit, intercepts = in_column_units(vectoriser, weights.T, intercepts)
        described = [*_weights(vectoriser, weights, per_unit, naming)]
    rows = zip(
        machines.tolist(), reports.tolist(), intercepts, summary.by_machine[shown], strict=True
    )
    return SvmStructure(
        classes=naming.classes,
        kernel=kernel.name,
        **kernel.used_constants,
        n_machines=n_machines,
        machines=[
            Machine(
                label=naming.classes[first],
                against=None if second == REST else naming.classes[second],
                intercept=intercept,
                margin=report[SQUARED_NORM] ** -0.5 if report[SQUARED_NORM] > 0 else None,
                dual_objective=report[OBJECTIVE],
                n_support=n_support,
                converged=report[GAP] < TOLERANCE,
            )
            for (first, second), report, intercept, n_support in rows
        ],
        n_support=summary.by_class.sum(),
        support_counts=summary.by_class.tolist(),
        features=naming.features,
        support_vectors=[*_support_vectors(summary, machines, naming)],
        weights=described,
    )


def _support_vectors(
    summary: Summary, machines: Integers, naming: Naming
) -> Iterator[SupportVector]:
    machine_of = machine_table(machines, len(naming.classes))
    shown = summary.rows, summary.labels, summary.values.tolist(), summary.coefficients
    for row, label, values, own in zip(*shown, strict=True):
        used = np.flatnonzero((own != 0) & (machine_of[label] >= 0))
        yield SupportVector(
            row=row,
            label=naming.classes[label],
            values=[naming.cell(feature, value) for feature, value in enumerate(values)],
            dual_coefficients=dict(zip(machine_of[label, used].tolist(), own[used], strict=True)),
        )


def _weights(
    vectoriser: Vectoriser, weights: Floats, per_unit: Floats, naming: Naming
) -> Iterator[Weight]:
    largest = np.argsort(-np.abs(weights).max(axis=0, initial=0), kind="stable")
    shown = np.sort(largest[: MOST_CELLS_SHOWN // max(len(weights), 4)])
    for at in shown[np.argsort(vectoriser.features[shown], kind="stable")].tolist():
        yield Weight(**describe_dimension(vectoriser, at, naming), values=per_unit[at].tolist())


@text_lines.register
def _svm(svm: SvmStructure) -> Iterator[str]:
    constants = {name: getattr(svm, name) for name in CONSTANTS}
    used = [f", {name} {value:.6g}" for name, value in constants.items() if value is not None]
    yield f"{svm.kernel} kernel{''.join(used)}; {svm.n_support:,} support vectors"
    if not svm.machines:
        return
    names = [
        f"{spell(one.label)} against {'the rest' if one.against is None else spell(one.against)}"
        for one in svm.machines
    ]
    figures = [
        (name, [one.intercept, one.margin or np.inf, one.dual_objective, one.n_support])
        for name, one in zip(names, svm.machines, strict=True)
    ]
    yield from ["", *table_lines(["intercept", "margin", "dual objective", "support"], figures)]
    if svm.weights:
        weights = [(spell_dimension(one), [v or 0.0 for v in one.values]) for one in svm.weights]
        yield from ["", "Weights, in the columns' units", *table_lines(names, weights)]
    yield from ["", f"{len(svm.support_vectors):,} of the support vectors"]
    for vector in svm.support_vectors:
        cells = zip(map(spell_feature, svm.features), map(_cell, vector.values), strict=True)
        duals = [f"{value:.5g} in {names[at]}" for at, value in vector.dual_coefficients.items()]
        yield (
            f"row {vector.row} ({spell(vector.label)}): "
            f"{', '.join(f'{name} {cell}' for name, cell in cells)} [{'; '.join(duals)}]"
        )


def _cell(value: Any) -> str:
    if value is None:
        return "IS MISSING"
    return f"= {spell_number(value) if isinstance(value, float) else spell(value)}"
