"""What a list of rules makes of the training rows, and what that costs."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from foldwise.ml.learners.rules.coverage import Coverage, Rows, without
from foldwise.ml.learners.rules.description import exception_bits, rule_bits
from foldwise.ml.learners.rules.rule import Rule


class Outcome(NamedTuple):
    """Of a run of rules in which the first to fire decides. The default is that of no rules."""

    covered: Rows = 0
    right: Rows = 0
    bits: float = 0.0  # To state the rules.

    def then(self, later: Outcome) -> Outcome:
        right = self.right | without(later.right, self.covered)
        return Outcome(self.covered | later.covered, right, self.bits + later.bits)


class Task:
    """Rules are wanted on some rows: for one class against the rest, or for all classes at once.

    It counts rows by their weights.
    """

    def __init__(
        self, coverage: Coverage, labels: Sequence[int], rows: Rows, n_conditions: int
    ) -> None:
        self.coverage, self.labels, self.rows = coverage, labels, rows
        self._weight, self._n_conditions = coverage.weigh(rows), n_conditions
        wanted = [rows & coverage.of_class[label] for label in labels]
        self._classes = wanted if len(labels) > 1 else [*wanted, rows ^ wanted[0]]
        self._outcomes: dict[Rule, Outcome] = {}

    def outcome(self, rule: Rule) -> Outcome:
        if rule not in self._outcomes:
            self._outcomes[rule] = self._of(rule, self.rows & self.coverage.covered(rule.clauses))
        return self._outcomes[rule]

    def prefixes(self, rule: Rule) -> Iterator[tuple[Rule, Outcome]]:
        """The rule cut after each of its clauses, with the outcome."""
        covered = self.rows
        for length, clause in enumerate(rule.clauses, 1):
            covered &= self.coverage.passing(clause)
            prefix = Rule(rule.clauses[:length], rule.label)
            yield prefix, self._of(prefix, covered)

    def heads(self, rules: Sequence[Rule]) -> list[Outcome]:
        """Item i is the outcome of `rules[:i]`."""
        return list(accumulate(map(self.outcome, rules), Outcome.then, initial=Outcome()))

    def tails(self, rules: Sequence[Rule]) -> list[Outcome]:
        """Item i is the outcome of `rules[i:]`."""
        tails = [Outcome()]
        for rule in reversed(rules):
            tails.append(self.outcome(rule).then(tails[-1]))
        return tails[::-1]

    def right_by_default(self, outcome: Outcome) -> Rows:
        """The rows that the catch-all would get right."""
        return self._classes[self._default(self._count_uncovered(outcome))]

    def errors(self, outcome: Outcome) -> int:
        return self._count_errors(outcome, self._count_uncovered(outcome))

    def description_length(self, outcome: Outcome) -> float:
        uncovered, n_right = self._count_uncovered(outcome), self.coverage.weigh(outcome.right)
        n_wrong = self._weight - sum(uncovered) - n_right
        n_errors = self._count_errors(outcome, uncovered)
        exceptions = exception_bits(n_right, n_wrong, uncovered, n_errors)
        return outcome.bits + exceptions / self.coverage.weights.one

    def _of(self, rule: Rule, covered: Rows) -> Outcome:
        right = covered & self.coverage.of_class[rule.label]
        return Outcome(covered, right, rule_bits(len(rule.clauses), self._n_conditions))

    def _count_uncovered(self, outcome: Outcome) -> list[int]:
        left = without(self.rows, outcome.covered)
        if len(self.labels) == 1:
            own = self.coverage.weigh_own(left, self.labels[0])
            return [own, self.coverage.weigh(left) - own]
        by_class = self.coverage.weigh_classes(left)
        return [by_class[label] for label in self.labels]

    def _count_errors(self, outcome: Outcome, uncovered: list[int]) -> int:
        return (
            self._weight - self.coverage.weigh(outcome.right) - uncovered[self._default(uncovered)]
        )

    def _default(self, uncovered: list[int]) -> int:
        """The commonest class left, or all the others where rules are for one class."""
        return uncovered.index(max(uncovered)) if len(self.labels) > 1 else 1
