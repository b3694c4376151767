"""Sequential covering, and RIPPER's passes that revise what it found."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from foldwise.ml.learners.rules.coverage import Rows, without
from foldwise.ml.learners.rules.outcome import Outcome, Task
from foldwise.ml.learners.rules.rule import Rule
from foldwise.ml.learners.rules.search import Offer, RuleSearch
from foldwise.ml.learners.rules.thirds import Thirds

Pruning = Literal["none", "holdout", "mdl"]

SURPLUS_BITS = 64
"""A class is finished when its latest rules have made the description this much longer."""

ATTEMPTS = 3
"""One draw of the holdout can be unlucky, so a class is given up only after this many."""


class Covering:
    """Learns the rules of one task."""

    def __init__(self, task: Task, search: RuleSearch, pruning: Pruning, thirds: Thirds) -> None:
        self._task, self._search, self._pruning, self._thirds = task, search, pruning, thirds
        self._coverage = task.coverage

    def learn(self, n_passes: int) -> list[Rule]:
        rules = self._thin(self._extend([]))
        for _ in range(n_passes):
            rules = self._thin(self._extend(self._revise(rules)))
        return rules

    def _extend(self, rules: list[Rule]) -> list[Rule]:
        """Append the best rule of any class, again and again, for the rows still uncovered."""
        task, rules = self._task, list(rules)
        outcome = task.heads(rules)[-1]
        left = without(task.rows, outcome.covered)
        surplus = dict.fromkeys(task.labels, 0.0)
        offers = self._offers(task.labels, left)
        while offers:
            place = int(self._search.qualities(offers, left).argmax())
            best = offers[place].rule
            longer = outcome.then(task.outcome(best))
            if self._pruning == "mdl":
                rise = task.description_length(longer) - task.description_length(outcome)
                surplus[best.label] = max(surplus[best.label] + rise, 0.0)
            if surplus[best.label] > SURPLUS_BITS:
                del offers[place]
                continue
            rules.append(best)
            taken = left & longer.covered
            outcome, left = longer, left ^ taken
            # Growing every class's rule again would multiply the cost by the number of classes.
            stale = [offer.rule.label for offer in offers if taken & offer.covered]
            offers = [offer for offer in offers if offer.rule.label not in stale]
            offers += self._offers(stale, left)
        return rules

    def _offers(self, labels: Sequence[int], left: Rows) -> list[Offer]:
        rules = (self._propose(label, left) for label in labels)
        return [self._search.offer(rule, left) for rule in rules if rule]

    def _propose(self, label: int, left: Rows) -> Rule | None:
        """A pruned rule for the class that is right more often than wrong, if one is found."""
        precision, pool = partial(self._coverage.laplace, label=label), left
        for _ in range(ATTEMPTS):
            grow, prune = self._split(pool, label)
            grown = self._search.grow(Rule((), label), grow)
            rule = self._shorten(grown, prune, precision)
            if rule.clauses:
                covered = left & self._coverage.covered(rule.clauses)
                if precision(covered) > 0.5 and (
                    self._pruning != "holdout" or precision(covered & prune) > 0.5
                ):
                    return rule
                if self._pruning == "none" or not self._thirds.is_random:
                    # The same rows would give the same rule.
                    pool = without(pool, covered & self._coverage.of_class[label])
        return None

    def _revise(self, rules: list[Rule]) -> list[Rule]:
        """Set each rule in turn against one grown afresh and one grown further."""
        task, revised = self._task, []
        head, tails = Outcome(), task.tails(rules)
        for rule, tail in zip(rules, tails[1:], strict=True):
            best = self._best_variant(rule, head, tail)
            revised.append(best)
            head = head.then(task.outcome(best))
        return revised

    def _best_variant(self, rule: Rule, head: Outcome, tail: Outcome) -> Rule:
        task, coverage = self._task, self._coverage
        current = head.then(task.outcome(rule)).then(tail)
        right_anyway = tail.right | without(task.right_by_default(current), tail.covered)
        left, empty = without(task.rows, head.covered), Rule((), rule.label)

        def gain(rows: Rows) -> float:
            return coverage.weigh_own(rows, rule.label) - coverage.weigh(rows & right_anyway)

        def consider(variant: Rule, outcome: Outcome) -> None:
            if variant.clauses and variant not in costs and gain(outcome.covered & left) > 0:
                costs[variant] = self._cost(head.then(outcome).then(tail))

        costs = {rule: self._cost(current)}
        grow, prune = self._split(left, rule.label)
        for start in (empty, rule):
            variant = self._shorten(self._search.grow(start, grow), prune, gain)
            consider(variant, task.outcome(variant))
        # Description length needs no holdout, so it can also judge rules grown on all the rows.
        for start in (empty, min(costs, key=costs.__getitem__)) if self._pruning == "mdl" else ():
            for variant, outcome in task.prefixes(self._search.grow(start, left)):
                consider(variant, outcome)
        return min(costs, key=costs.__getitem__)

    def _thin(self, rules: list[Rule]) -> list[Rule]:
        """From the last rule to the first, delete each that does not pay for itself."""
        *heads, whole = self._task.heads(rules)
        kept, tail, cost = [], Outcome(), self._cost(whole)
        for rule, head in zip(rules[::-1], heads[::-1], strict=True):
            cost_without = self._cost(head.then(tail))
            if cost_without <= cost:
                cost = cost_without
            else:
                kept.append(rule)
                tail = self._task.outcome(rule).then(tail)
        return kept[::-1]

    def _cost(self, outcome: Outcome) -> tuple[float, float]:
        measure = self._task.description_length if self._pruning == "mdl" else self._task.errors
        return measure(outcome), outcome.bits

    def _shorten(self, rule: Rule, prune: Rows, worth: Callable[[Rows], float]) -> Rule:
        """Cut conditions from the end, to the fewest that cover the `prune` rows of most worth."""
        if not prune or not rule.clauses:
            return rule
        worths = []
        for clause in rule.clauses:
            prune &= self._coverage.passing(clause)
            worths.append(worth(prune))
        return Rule(rule.clauses[: worths.index(max(worths)) + 1], rule.label)

    def _split(self, rows: Rows, label: int) -> tuple[Rows, Rows]:
        """The rows to grow a rule on, and those to prune it on."""
        prune = 0 if self._pruning == "none" else self._thirds.draw(rows, label)
        return rows ^ prune, prune
