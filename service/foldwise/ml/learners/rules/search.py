"""The search for one rule: it holds the space that the compiled loops work in."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from foldwise.ml.compiled.counting.layout import MEMBER
from foldwise.ml.compiled.layout import MISSING_LEVEL, Floats
from foldwise.ml.compiled.rules import layout
from foldwise.ml.compiled.rules.beam import search_beam
from foldwise.ml.compiled.rules.layout import REFINEMENT, Beam, Measure
from foldwise.ml.compiled.rules.quality import rate
from foldwise.ml.learners.base import Params
from foldwise.ml.learners.counting import as_members, new_tally
from foldwise.ml.learners.rules.coverage import Coverage, Rows
from foldwise.ml.learners.rules.rule import OPERATORS, Rule
from foldwise.ml.structure.clause import Clause

_MEASURES = {
    "accuracy": layout.ACCURACY,
    "laplace": layout.LAPLACE,
    "likelihood_ratio": layout.LIKELIHOOD_RATIO,
    "foil_gain": layout.FOIL_GAIN,
}


class SearchParams(Params):
    quality: Literal["accuracy", "laplace", "likelihood_ratio", "foil_gain"] = Field(
        default="foil_gain", description="What the search for a rule maximises."
    )
    beam_width: int = Field(
        default=1, ge=1, le=100, description="Rules kept at each step of the search. 1 is greedy."
    )
    max_conditions: int = Field(default=32, ge=1, le=1000, description="Most conditions in a rule.")
    min_support: int = Field(
        default=2, ge=1, lt=2**31, description="Fewest rows of its class that a rule is grown on."
    )


class Offer(NamedTuple):
    """A rule, and what it covers of some rows."""

    rule: Rule
    covered: Rows
    hits: int  # The weight of those of its class.
    size: int


class RuleSearch:
    """Grows rules on one sample, one after another. Not for two threads at once."""

    def __init__(self, coverage: Coverage, params: SearchParams) -> None:
        self._coverage, self._params = coverage, params
        train = coverage.sample
        self._ranked = train.features.ranked
        self._sample = as_members(train)
        self._sample["weight"] = coverage.row_weights
        self._n_classes = int(np.count_nonzero(train.class_counts))
        self._log = np.log(np.maximum(np.arange(len(train.rows) + 1.0), 1))
        tally = new_tally(int(np.diff(self._ranked.level_start).max()), layout.N_SLOTS)
        self._tally = tally._replace(slot=np.empty(train.n_classes, np.uint32))
        self._beam = Beam(
            rules=np.zeros((params.max_conditions + 1, params.beam_width), REFINEMENT),
            members=np.empty((2, params.beam_width, len(train.rows) + 1), MEMBER),
            offer=np.zeros(1, REFINEMENT),
        )

    def grow(self, rule: Rule, rows: Rows) -> Rule:
        """The best rule on `rows` that starts with the clauses of `rule`, which may be none."""
        self._tally.slot.fill(layout.OTHERS)
        self._tally.slot[rule.label] = layout.OWN
        length, place = search_beam(
            self._coverage.bits(rows & self._coverage.covered(rule.clauses)),
            self._sample,
            self._params.max_conditions - len(rule.clauses),
            self._ranked,
            self._measure(rule.label, rows),
            self._tally,
            self._beam,
        )
        added = []
        for places in self._beam.rules[length:0:-1].tolist():
            *_, place, _, feature, operator, level, if_missing, threshold = places[place]
            codes = (level - 1,) if operator >= layout.AMONG and level != MISSING_LEVEL else ()
            added.append(Clause(OPERATORS[operator], feature, threshold, codes, bool(if_missing)))
        return Rule((*rule.clauses, *reversed(added)), rule.label)

    def offer(self, rule: Rule, rows: Rows) -> Offer:
        covered = rows & self._coverage.covered(rule.clauses)
        hits = self._coverage.weigh_own(covered, rule.label)
        return Offer(rule, covered, hits, self._coverage.weigh(covered))

    def qualities(self, offers: Sequence[Offer], rows: Rows) -> Floats:
        """Of whole rules on `rows`, which hold all that they cover."""
        by_class, scores = self._coverage.weigh_classes(rows), np.empty(len(offers))
        counts = [(offer.hits, offer.size, by_class[offer.rule.label]) for offer in offers]
        rate(self._measure(offers[0].rule.label, rows), np.array(counts, np.int64), scores)
        return scores

    def _measure(self, label: int, rows: Rows) -> Measure:
        weights = self._coverage.weights
        return Measure(
            kind=_MEASURES[self._params.quality],
            n_classes=self._n_classes,
            min_support=self._params.min_support * int(weights.by_class[label]),
            one=weights.one,
            log=self._log,
            all_hits=self._coverage.weigh_own(rows, label),
            all_size=self._coverage.weigh(rows),
            is_weighted=self._coverage.is_weighted,
        )
