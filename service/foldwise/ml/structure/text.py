"""A model's structure as plain text, and a tree as Graphviz DOT."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import singledispatch

from foldwise.contract.structure import AnyStructure
from foldwise.contract.structure.bayes import BayesStructure
from foldwise.contract.structure.parts import Condition, Importance, Verdict
from foldwise.contract.structure.trees import ForestStructure, RulesStructure, TreeStructure
from foldwise.ml.structure.naming import spell, spell_feature

_DEEPEST_INDENT = 40


def rule_text(conditions: Sequence[Condition], verdict: Verdict) -> str:
    """`IF age > 50 AND … THEN yes (support 5, confidence 1.0)`; the catch-all starts `ELSE`."""
    if not conditions:
        return f"ELSE {_verdict(verdict)}"
    tests = [
        f"({one.text})" if one.text.endswith(" OR MISSING") else one.text for one in conditions
    ]
    return f"IF {' AND '.join(tests)} THEN {_verdict(verdict)}"


def as_text(structure: AnyStructure) -> str:
    return "\n".join(text_lines(structure)) + "\n"


@singledispatch
def text_lines(structure: AnyStructure) -> Iterator[str]:
    """A learner with a structure of its own registers how to write it."""
    raise NotImplementedError(structure.kind)


@text_lines.register
def _whole_tree(tree: TreeStructure) -> Iterator[str]:
    yield from [*_tree(tree), "", *importance_lines(tree.importances)]


@text_lines.register
def _forest(forest: ForestStructure) -> Iterator[str]:
    yield f"{forest.n_trees:,} trees with {forest.n_leaves:,} leaves in all"
    yield from ["", *importance_lines(forest.importances)]


@text_lines.register
def _rules(structure: RulesStructure) -> Iterator[str]:
    if structure.ordered:
        yield from (rule.text for rule in structure.rules)
    else:
        yield from [*_VOTING, *_with_votes(structure)]


def as_dot(tree: TreeStructure) -> str:
    lines = ["digraph tree {", '  node [shape=box, style=rounded, fontname="sans-serif"];']
    lines.append('  edge [fontname="sans-serif"];')
    for node in tree.nodes:
        label = _dot_string(_verdict(node))
        style = "" if node.children else ', style="rounded,filled", fillcolor="#e8eef7"'
        lines.append(f"  {node.id} [label={label}{style}];")
        for child in node.children:
            condition = tree.nodes[child].condition
            text = _dot_string(condition.text if condition else "")
            lines.append(f"  {node.id} -> {child} [label={text}];")
    return "\n".join([*lines, "}\n"])


def _dot_string(text: str) -> str:
    # Graphviz reads backslash escapes and HTML entities in a label.
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'


def _verdict(verdict: Verdict) -> str:
    confidence = (
        "" if verdict.confidence is None else f", confidence {round(verdict.confidence, 3)}"
    )
    return f"{spell(verdict.label)} (support {verdict.support}{confidence})"


def _tree(tree: TreeStructure) -> Iterator[str]:
    for node in tree.nodes:
        if node.condition is not None:
            # Past some depth the bars stop, or the text would grow with the square of it.
            indent = (
                "|   " * (node.depth - 1) if node.depth <= _DEEPEST_INDENT else f"[{node.depth}] "
            )
            ending = "" if node.children else f" THEN {_verdict(node)}"
            yield f"{indent}IF {node.condition.text}{ending}"
        elif not node.children:
            yield f"ALWAYS {_verdict(node)}"


_VOTING = ["# Average the probabilities of the rules that fire. ELSE counts only if none does."]


def _with_votes(structure: RulesStructure) -> Iterator[str]:
    for rule in structure.rules:
        pairs = zip(structure.classes, rule.probabilities, strict=True)
        yield f"{rule.text} [{', '.join(f'{spell(label)} {share:.6g}' for label, share in pairs)}]"


def importance_lines(importances: Sequence[Importance]) -> Iterator[str]:
    yield "Importance"
    for one in importances:
        if one.importance > 0:
            yield f"{one.importance:10.3f}  {spell(one.column)}"


@text_lines.register
def _bayes(structure: BayesStructure) -> Iterator[str]:
    rows: list[tuple[str, Sequence[float | datetime]]] = [("prior", structure.priors)]
    for feature in structure.features:
        for entry in feature.table or ():
            rows.append((" AND ".join(one.text for one in entry.conditions), entry.likelihoods))
        if feature.mean is not None and feature.std is not None:
            name = spell_feature(feature)
            unit = " in days" if isinstance(feature.mean[0], datetime) else ""
            rows += [(f"{name}: mean", feature.mean), (f"{name}: std{unit}", feature.std)]
    yield from table_lines([spell(label) for label in structure.classes], rows)


def table_lines(
    labels: Sequence[str], rows: Sequence[tuple[str, Sequence[float | datetime]]]
) -> Iterator[str]:
    """Named rows of numbers, lined up under `labels`."""
    widths = [max(len(label), 16) for label in labels]
    first = min(max(len(name) for name, _ in rows), 60)
    cells = [(name, [*map(_cell, values)]) for name, values in rows]
    for name, texts in [("", labels), *cells]:
        yield "  ".join([name.ljust(first), *map(str.rjust, texts, widths, strict=False)])


def _cell(value: float | datetime) -> str:
    return f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else f"{value:.5g}"
