"""Column names: unique, trimmed, and matched to those of an earlier file."""

import re
from collections import Counter

from foldwise.cells.text import trim
from foldwise.contract.base import Notice
from foldwise.errors import InvalidInput, quoted
from foldwise.ingest.grid import Grid, Task

ROW_NAME = "row_name"

_LONGEST_NAME = 500
_CONTROLS = re.compile(r" *[\0-\x1f\x7f][\0-\x20\x7f]*")


def position_name(index: int) -> str:
    """The name of a column that has none."""
    return f"column_{index + 1}"


def name_key(name: str) -> str:
    """What a name keeps when another export changes its case or its word separators."""
    return re.sub(r"[\s_]+", "_", trim(name[:_LONGEST_NAME])).casefold()


def headerless_names(width: int, trailing: bool, task: Task) -> list[str]:
    """Names for rows of `width` cells, the last perhaps due to a `trailing` delimiter."""
    known = list(task.like.rules) if task.like else []
    if task.like and (task.like.read_as.header is False or task.options.header is False):
        without_target = [name for name in known if name != (task.target or known[-1])]
        for names in (known, without_target) if task.predicting else (known,):
            if len(names) in (width, width - trailing):
                return names + [""] * (width - len(names))
        if task.predicting:
            raise InvalidInput(
                "column_count",
                f"The file has no header and {width} columns, where the training file had "
                f"{len(known)}. Send the same columns, with or without the target, or name them.",
            )
    return [position_name(index) for index in range(width - trailing)] + [""] * trailing


def settle_names(grid: Grid, task: Task) -> None:
    """Make the grid's names unique and trimmed, and report those that change."""
    tidy = [
        trim(_CONTROLS.sub(" ", trim(name)[:_LONGEST_NAME])) or position_name(index)
        for index, name in enumerate(grid.names)
    ]
    taken = set(tidy)
    seen: Counter[str] = Counter()
    names = []
    for base in tidy:
        name = base
        seen[base] += 1
        while seen[base] > 1 and (name := f"{base}_{seen[base]}") in taken:
            seen[base] += 1
        taken.add(name)
        names.append(name)
    if task.like:
        absent = {name_key(name): name for name in task.like.rules if name not in taken}
        names = [
            name if name in task.like.rules else absent.pop(name_key(name), name) for name in names
        ]
    if changed := [(old, new) for old, new in zip(grid.names, names, strict=True) if old != new]:
        examples = ", ".join(f"{quoted(old, 40)} is {quoted(new, 40)}" for old, new in changed[:5])
        grid.warnings.append(
            Notice(
                code="columns_renamed",
                detail=f"{len(changed)} column name(s) were changed to be unique and trimmed: "
                f"{examples}.",
                columns=[new for _, new in changed],
            )
        )
    grid.names = names
