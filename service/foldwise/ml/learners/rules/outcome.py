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

    def then(self, later: "Outcome") -> "Outcome":
        right = self.right | without(later.right, self.covered)
        return Outcome(self.covered | later.covered, right, self.bits + later.bits)


class Task:
    """Rules are wanted on some rows: for one class against the rest, or for all classes at once."""

    def __init__(
        self, coverage: Coverage, labels: Sequence[int], rows: Rows, n_conditions: int
    ) -> None:
        self.coverage, self.labels, self.rows = coverage, labels, rows
        self._n_rows, self._n_conditions = rows.bit_count(), n_conditions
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
        uncovered, n_right = self._count_uncovered(outcome), outcome.right.bit_count()
        n_wrong = self._n_rows - sum(uncovered) - n_right
        n_errors = self._count_errors(outcome, uncovered)
        return outcome.bits + exception_bits(n_right, n_wrong, uncovered, n_errors)

    def _of(self, rule: Rule, covered: Rows) -> Outcome:
        right = covered & self.coverage.of_class[rule.label]
        return Outcome(covered, right, rule_bits(len(rule.clauses), self._n_conditions))

    def _count_uncovered(self, outcome: Outcome) -> list[int]:
        return [without(rows, outcome.covered).bit_count() for rows in self._classes]

    def _count_errors(self, outcome: Outcome, uncovered: list[int]) -> int:
        return self._n_rows - outcome.right.bit_count() - uncovered[self._default(uncovered)]

    def _default(self, uncovered: list[int]) -> int:
        """The commonest class left, or all the others where rules are for one class."""
        return uncovered.index(max(uncovered)) if len(self.labels) > 1 else 1
