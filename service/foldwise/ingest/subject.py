"""One column on its way to a type, with what the user and the rest of the file say of it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from foldwise.cells.rule import CellRule
from foldwise.contract.base import Notice
from foldwise.contract.datasets import ColumnType


@dataclass
class Subject:
    """The rule starts from the options or an earlier file, and is completed by the cells."""

    name: str
    rule: CellRule
    place: Callable[[int], str]
    key_name: bool = False
    # A type that is not up to the cells, and who set it.
    given: ColumnType | None = None
    given_by: str = ""
    warnings: list[Notice] = field(default_factory=list)

    def warn(self, code: str, detail: str) -> None:
        """Record a decision about this column."""
        self.warnings.append(Notice(code=code, detail=detail, columns=[self.name]))
