"""The compiled search finds what trying every condition finds."""

import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from foldwise.ml.learners.rules.coverage import Coverage
from foldwise.ml.learners.rules.rule import Rule, merge
from foldwise.ml.learners.rules.search import RuleSearch, SearchParams
from foldwise.ml.structure.clause import Clause
from tests.ml.rules.samples import mixed_sample, passes

QUALITIES = ["accuracy", "laplace", "likelihood_ratio", "foil_gain"]


class Naive:
    """A rule is the set of rows that it covers. Every way of breaking a tie is followed."""

    def __init__(self, train, label, quality, min_support=2):
        self.values, self.labels = train.features.values[train.rows], train.labels.tolist()
        self.is_categorical = train.features.is_categorical
        self.label, self.quality, self.min_support = label, quality, min_support
        self.everything = frozenset(range(len(self.labels)))

    def hits(self, rows):
        return sum(self.labels[row] == self.label for row in rows)

    def narrow(self, rows, clause):
        return frozenset(row for row in rows if passes(clause, self.values[row, clause.feature]))

    def score(self, rows, parent, parent_score):
        hits, totals = self.hits(rows), Counter(self.labels)
        if self.quality == "accuracy":
            return hits / len(rows)
        if self.quality == "laplace":
            return (hits + 1) / (len(rows) + len(totals))
        if self.quality == "foil_gain":
            before = self.hits(parent) / len(parent)
            return parent_score + hits * math.log(hits / len(rows) / before)
        share = totals[self.label] / len(self.labels)
        sides = [(hits, len(rows) * share), (len(rows) - hits, len(rows) * (1 - share))]
        return 2 * sum(n * math.log(n / expected) for n, expected in sides if n)

    def clauses(self, rows, feature):
        seen = sorted(
            {self.values[row, feature] for row in rows if self.values[row, feature] < 1e9}
        )
        for if_missing in (False, True):
            if self.is_categorical[feature]:
                for operator, codes in product(("in", "not_in"), [(), *zip(seen)]):
                    yield Clause(operator, feature, codes=codes, if_missing=if_missing)
            else:
                cuts = [-math.inf, *((low + high) / 2 for low, high in pairwise(seen))]
                for operator, cut in product(("<=", ">"), cuts):
                    yield Clause(operator, feature, cut, if_missing=if_missing)

    def best_refinements(self, parent, parent_score, features=range(5)):
        narrowed = {self.narrow(parent, one) for at in features for one in self.clauses(parent, at)}
        scores = {
            rows: self.score(rows, parent, parent_score)
            for rows in narrowed
            if self.hits(rows) >= self.min_support
            and self.hits(rows) * len(parent) > self.hits(parent) * len(rows)
        }
        top = max(scores.values(), default=0)
        return [(rows, score) for rows, score in scores.items() if score > top - 1e-9]

    def greedy_rules(self, parent, parent_score=0.0, so_far=()):
        refinements = self.best_refinements(parent, parent_score)
        for rows, score in refinements:
            merit = (2 * self.hits(rows) > len(rows), round(score, 9), self.hits(rows))
            yield from self.greedy_rules(rows, score, (*so_far, (merit, rows)))
        if not refinements:
            yield max(so_far, key=lambda rule: rule[0])[1]

    def follow(self, rule):
        rows, score = self.everything, 0.0
        for clause in rule.clauses:
            rows, parent = self.narrow(rows, clause), rows
            score = self.score(rows, parent, score)
        return rows, score


def grow(train, label, **params):
    coverage = Coverage(train)
    return RuleSearch(coverage, SearchParams(**params)).grow(Rule((), label), coverage.everything)


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize("min_support", [1, 5])
def test_the_first_condition_is_the_best_of_all(quality, min_support):
    for seed in range(15):
        train = mixed_sample(seed, n_rows=80)
        naive = Naive(train, seed % 3, quality, min_support)
        best = [rows for rows, _ in naive.best_refinements(naive.everything, 0.0)]
        rule = grow(train, seed % 3, quality=quality, max_conditions=1, min_support=min_support)
        rows, _ = naive.follow(rule)
        assert rows in best
        assert naive.hits(rows) == max(map(naive.hits, best))


@pytest.mark.parametrize("quality", QUALITIES)
def test_a_beam_of_one_grows_the_greedy_rule(quality):
    for seed in range(15):
        train = mixed_sample(seed, n_rows=70)
        naive = Naive(train, seed % 3, quality)
        rows, _ = naive.follow(grow(train, seed % 3, quality=quality))
        assert rows in naive.greedy_rules(naive.everything)


@pytest.mark.parametrize("quality", ["laplace", "foil_gain"])
def test_a_wide_beam_refines_the_best_condition_of_every_feature(quality):
    n_better_than_greedy = 0
    for seed in range(15):
        train = mixed_sample(seed, n_rows=80)
        naive = Naive(train, seed % 3, quality)
        reachable = [
            [max(one for _, one in [first, *naive.best_refinements(*first)]) for first in tied]
            for feature in range(5)
            if (tied := naive.best_refinements(naive.everything, 0.0, [feature]))
        ]
        greedy, wide = (
            naive.follow(grow(train, seed % 3, quality=quality, max_conditions=2, beam_width=width))
            for width in (1, 5)
        )
        assert max(map(min, reachable)) - 1e-9 < wide[1] < max(map(max, reachable)) + 1e-9
        n_better_than_greedy += wide[1] > greedy[1] + 1e-9
    assert n_better_than_greedy > 0


@pytest.mark.parametrize("quality", QUALITIES)
def test_a_whole_rule_is_rated_by_the_formula(quality):
    train = mixed_sample(0)
    coverage, naive = Coverage(train), Naive(train, 2, quality)
    rule = Rule((Clause(">", 0, 0.5), Clause("not_in", 3, codes=(1,))), 2)
    search = RuleSearch(coverage, SearchParams(quality=quality))
    offers = [search.offer(one, coverage.everything) for one in (rule._replace(label=0), rule)]
    _, rated = search.qualities(offers, coverage.everything)
    assert rated == pytest.approx(naive.score(naive.follow(rule)[0], naive.everything, 0.0))


def test_merged_clauses_pass_the_same_values():
    random = np.random.default_rng(0)
    for _ in range(500):
        operators = [("<=", ">"), ("in", "not_in")][random.integers(2)]
        clauses = [
            Clause(
                operators[random.integers(2)],
                threshold=random.choice([-math.inf, 0.5, 1.5, 2.5]),
                codes=tuple(np.flatnonzero(random.random(4) < 0.5).tolist()),
                if_missing=random.random() < 0.7,
            )
            for _ in range(random.integers(1, 5))
        ]
        merged = merge(clauses)
        assert len(merged) <= (2 if "<=" in operators else 1)
        for value in (np.nan, -1, 0, 1, 2, 3):
            expected = all(passes(clause, value) for clause in clauses)
            assert all(passes(clause, value) for clause in merged) == expected
