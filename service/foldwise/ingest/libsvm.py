"""LIBSVM and SVMlight: a label, then `index:value` for each feature that is not zero."""

import re
from array import array

import numpy as np
import polars as pl

from foldwise.contract.datasets import ReadAs
from foldwise.errors import InvalidInput, quoted
from foldwise.ingest.decoding import Text
from foldwise.ingest.grid import Grid, Task, no_rows
from foldwise.ingest.names import position_name
from foldwise.ingest.sparse import Entries

_VALUE = r"[-+]?(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf)"
_LINE = re.compile(
    rf"\s*+(?:(?P<label>[^\s:]++)(?:\s++|$))?(?:qid:(?P<query>\d++)\s*+)?"
    rf"(?P<pairs>(?:\d{{1,15}}+:{_VALUE}(?:\s++|$))*+)",
    re.ASCII | re.IGNORECASE,
)


def looks_like_libsvm(lines: list[str]) -> bool:
    """Whether the first lines all have the form, and are not just a label and a time of day."""
    bare = [text for line in lines if (text := line.partition("#")[0].strip())]
    matches = [match for text in bare if (match := _LINE.fullmatch(text))]
    pairs = [match["pairs"].strip() for match in matches if match["pairs"]]
    labels = (match["label"] or "0" for match in matches)
    return (
        len(matches) == len(bare)
        and any(not re.fullmatch(r"\d\d?:\d\d", text) for text in pairs)
        and all(re.fullmatch(r"[-+\w.]+(,\d+)*", label) for label in labels)
    )


def read_libsvm(text: Text, task: Task) -> Grid:
    """The features as `column_<index>`, and then `label`."""
    entries, values = Entries(), array("d")
    labels, queries, lines = [], [], array("q")
    first, last = 1, _known_features(task)
    with text.lines() as stream:
        for number, line in enumerate(stream, 1):
            if not (line := line.partition("#")[0].strip()):
                continue
            task.check_size(1, line.count(":"))
            match = _LINE.fullmatch(line)
            cells = match["pairs"].replace(":", " ").split() if match else []
            indices = list(map(int, cells[::2]))
            if match is None or len(set(indices)) < len(indices):
                raise InvalidInput(
                    "invalid_libsvm",
                    f"Line {number} ({quoted(line)}) is not a label followed by `index:value` "
                    "pairs with different indices. Correct it, or check the `format` option.",
                )
            first, last = min([first, *indices]), max([last, *indices])
            task.check_size(entries.n_rows + 1, last - first + 2)
            entries.add_row(indices)
            values.extend(map(float, cells[1::2]))
            labels.append(match["label"])
            queries.append(match["query"])
            lines.append(number)
    if not lines:
        raise no_rows()
    if task.like and position_name(-1) in task.like.rules:
        first = 0
    grid = Grid([], [], ReadAs(format="libsvm", encoding=text.encoding), lines=np.array(lines))
    listed = np.array(values)
    for index, (rows, at) in enumerate(entries.by_column(range(first, last + 1)), first):
        column = np.zeros(entries.n_rows)
        column[rows] = listed[at]
        grid.names.append(position_name(index - 1))
        grid.columns.append(pl.Series(column))
        grid.declared[index - first] = "numeric"
    for name, texts in (("qid", queries), ("label", labels)):
        if any(texts):
            if name == "qid":
                grid.declared[len(grid.names)] = "identifier"
            grid.names.append(name)
            grid.columns.append(pl.Series(texts, dtype=pl.String))
    return grid


def _known_features(task: Task) -> int:
    """The last index of the earlier file, since a later one need not mention it."""
    found = (
        (re.fullmatch(r"column_([0-9]{1,9})", name) for name in task.like.rules)
        if task.like
        else ()
    )
    return max((int(match[1]) for match in found if match), default=0)
