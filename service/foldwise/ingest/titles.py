"""Where a table starts, below any titles, remarks, export details and group names."""

import re

from foldwise.ingest.probe import Row, kind, kinds, n_filled, usual_length

_MOST_TITLES = 50
_REMARK = re.compile(r'"?(?:#|```|//)')


def find_start(rows: list[Row], numbers: list[int], valued: list[int]) -> int:
    """The index of the table's first row. `numbers` are the rows' places among the blank ones."""
    # Distinct cells, so that a group name repeated over its columns counts once.
    sizes = [len({cell.strip() for cell in row} - {""}) for row in rows[:_MOST_TITLES]]
    width = usual_length(rows)
    for index in range(_below_details(rows, numbers, sizes), len(sizes) - 1):
        row = rows[index]
        if width > 1 and _REMARK.match(row[0]) and (len(row) != width or n_filled(row) == 1):
            continue
        fuller = next((at for at in range(index + 1, len(sizes)) if sizes[at] > sizes[index]), None)
        if fuller is None or _belongs(row, valued):
            return index
        below = kinds(rows[fuller], valued)
        named_below = below["word"] > below["value"]
        if named_below and not below["value"]:
            continue
        set_apart = numbers[fuller] - numbers[index] > fuller - index
        lone_word = n_filled(row) == 1 and kind(row[0]) == "word"
        just_above = not valued and fuller == index + 1 and n_filled(row) == sizes[index]
        small = sizes[index] * 2 <= max(sizes[index:])
        if not (small and (named_below or set_apart or lone_word or just_above)):
            return index
    return len(sizes) - 1


def _belongs(row: Row, valued: list[int]) -> bool:
    """Whether a row is plainly data, or a header that only leaves the row names unnamed."""
    found = kinds(row, valued)
    if found["value"]:
        return not found["word"] and n_filled(row) > 2
    return not row[0].strip() and len({*row}) == len(row) > 2


def _below_details(rows: list[Row], numbers: list[int], sizes: list[int]) -> int:
    """The header that a blank row sets apart from shorter lines or `Key:` lines; else 0."""
    for index, size in enumerate(sizes[:-1]):
        if index and numbers[index] - numbers[index - 1] > 1 and size > 1:
            shorter = max(size - 2, min(size - 1, 2))
            above = zip(rows[:index], sizes, strict=False)
            details = all(n <= shorter or row[0].rstrip().endswith(":") for row, n in above)
            return index if details and not kinds(rows[index])["value"] else 0
    return 0
