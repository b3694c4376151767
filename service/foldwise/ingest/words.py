"""Columns that stay text: categories, identifiers and prose."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from foldwise.cells.numbers import WHOLE
from foldwise.cells.text import fold
from foldwise.errors import quoted
from foldwise.ingest.distinct import Distinct
from foldwise.ingest.grid import listing
from foldwise.ingest.keys import is_prose, text_key
from foldwise.ingest.profile import Typed, category_profile
from foldwise.ingest.subject import Subject

_MANY_CATEGORIES = 100
_KEPT_SPELLINGS = 200
_WHOLE = re.compile(WHOLE)


def type_words(distinct: Distinct, subject: Subject, reason: str | None = None) -> Typed:
    """A column as categories, unless it is prose or a key. `reason` is why it is no number."""
    if subject.rule.missing_numbers:
        distinct = distinct.only(~np.isin(distinct.plain, list(subject.rule.missing_numbers)))
    n_distinct, n_rows = distinct.texts.n_unique(), int(distinct.counts.sum())
    kind = subject.given
    if kind is None and n_rows:
        if is_prose(distinct.sample, n_distinct, n_rows):
            kind, reason = "text", "Several words in a cell, and few cells alike."
        elif why := text_key(subject.key_name, n_distinct, n_rows):
            kind, reason = "identifier", why
    if kind in ("text", "identifier"):
        values_by_row = distinct.expand(distinct.texts)
        return Typed(values_by_row, subject.rule.changed(type=kind), reason or "", n_distinct)
    return _categories(
        distinct, subject, reason or ("Values from a set." if n_rows else "No values.")
    )


def _categories(distinct: Distinct, subject: Subject, reason: str) -> Typed:
    texts: list[str] = distinct.texts.to_list()
    totals: dict[str, int] = defaultdict(int)
    for text, count in zip(texts, distinct.counts.tolist(), strict=True):
        totals[text] += count
    chosen, merged = _merge(totals, subject)
    categories = sorted(set(chosen.values()))
    index = {category: position for position, category in enumerate(categories)}
    counts = np.bincount(
        np.array([index[chosen[text]] for text in texts], dtype=np.intp), weights=distinct.counts
    ).astype(np.int64)
    if len(categories) > max(_MANY_CATEGORIES, counts.sum() / 20):
        subject.warn(
            "high_cardinality",
            f"Column {quoted(subject.name)} has {len(categories):,} categories in "
            f"{counts.sum():,} rows. If it is a key, pass `type={subject.name}:identifier`.",
        )
    values = distinct.expand(pl.Series([chosen[text] for text in texts], dtype=pl.Enum(categories)))
    rule = subject.rule.changed(type="categorical", spellings=tuple(merged[:_KEPT_SPELLINGS]))
    typed = Typed(values, rule, reason, len(categories), category_profile(categories, counts))
    if any(text != spelling for text, spelling in chosen.items()):
        typed.written = distinct.expand(distinct.texts)
    return typed


def _merge(totals: dict[str, int], subject: Subject) -> tuple[dict[str, str], list[str]]:
    """Each text's commonest spelling, or that of an earlier file; and those that took in others."""
    whole = all(map(_WHOLE.match, totals))

    def key(text: str) -> object:
        if whole and _WHOLE.match(text):
            return int(text.partition(".")[0])
        return text if subject.rule.keep_case else fold(text)

    groups: dict[object, list[str]] = defaultdict(list)
    for text in totals:
        groups[key(text)].append(text)
    earlier = {key(text): text for text in subject.rule.spellings}
    chosen, merged = {}, {}
    for shared, texts in groups.items():
        texts.sort(key=lambda text: (-totals[text], text))
        spelling = earlier.get(shared, texts[0])
        chosen.update(dict.fromkeys(texts, spelling))
        if texts != [spelling]:
            merged[spelling] = texts
    if merged:
        example = min(merged)
        subject.warn(
            "spellings_merged",
            f"In column {quoted(subject.name)}, {len(merged)} value(s) had several spellings, such "
            f"as {listing(merged[example])}, which are now {quoted(example)}. "
            f"`keep_case={subject.name}` keeps letter cases apart.",
        )
    return chosen, sorted({*merged, *earlier.values()})
