"""The layout of a text file or a sheet: where its table starts, and what its columns are called."""

from dataclasses import dataclass, field

from foldwise.contract.base import Notice
from foldwise.contract.datasets import ReadAs
from foldwise.ingest.grid import Grid, Task, listing, no_rows
from foldwise.ingest.header import has_row_names, holds_units, is_header, row_of_known_names
from foldwise.ingest.names import ROW_NAME, headerless_names
from foldwise.ingest.probe import Row, column_of, kinds, usual_length, valued_columns
from foldwise.ingest.titles import find_start

HEAD_ROWS = 100


@dataclass
class Layout:
    """Indices count the rows of the file from 0, blank ones included."""

    names: list[str]
    header: bool
    top: int
    first_row: int
    # A row with fewer cells than this lacks some; the rest are there for a trailing delimiter.
    n_cells: int = 0
    row_names: bool = False
    warnings: list[Notice] = field(default_factory=list)

    def grid(self, read_as: ReadAs) -> Grid:
        """A grid with these names and no rows yet."""
        read_as = read_as.model_copy(update={"header": self.header, "skip_rows": self.top})
        grid = Grid(self.names, [], read_as, self.warnings)
        if self.row_names:
            grid.declared[0] = "identifier"
        return grid

    def warn(self, code: str, detail: str) -> None:
        """Record a decision."""
        self.warnings.append(Notice(code=code, detail=detail))


def find_layout(head: list[Row], task: Task) -> Layout:
    """The layout of a table whose first rows are `head`."""
    skip, header, like = task.options.skip_rows, task.options.header, task.like
    was_headerless = like is not None and like.read_as.header is False
    if like and was_headerless and skip is None and not task.predicting:
        skip = like.options.skip_rows
    numbers = [index for index in range(skip or 0, len(head)) if "".join(head[index]).strip()]
    if not numbers:
        raise no_rows()
    rows = [head[index] for index in numbers]
    valued = valued_columns(rows)
    named = row_of_known_names(rows, like) if like and header is not False else None
    start = named if skip is None else 0
    if start is None:
        start = find_start(rows, numbers, valued)
    first, body = rows[start], rows[start + 1 :]
    guessed = header is None and named is None
    if header is None and was_headerless:
        header = named is not None or kinds(first, valued).keys() == {"word"}
    elif header is None:
        header = named is not None or is_header(first, body, valued)
    layout = Layout(first, header, numbers[start], numbers[start] + header)
    if titles := [" ".join(row).strip() for row in rows[:start] if not row[0].startswith("```")]:
        layout.warn(
            "title_rows",
            f"{len(titles)} row(s) above the table were left out: {listing(titles, 3)}. "
            "`skip_rows` sets where the table starts.",
        )
    if not header:
        _name_by_position(layout, rows[start:], task, guessed and not was_headerless)
        return layout
    if guessed and kinds(first, valued)["value"]:
        layout.warn(
            "header_guessed",
            f"The first row ({listing(first)}) is read as the columns' names, though it holds "
            "numbers or dates. If it is data, pass `header=false`.",
        )
    _fit_header(layout, body, task)
    if len(body) > 1 and holds_units(body[0], body[1:], valued, task.predicting):
        layout.first_row = numbers[start + 1] + 1
        units = listing(filter(None, body[0]))
        layout.warn("units_row", f"The row of units below the header was left out: {units}.")
    return layout


def _fit_header(layout: Layout, body: list[Row], task: Task) -> None:
    if has_row_names(len(layout.names), body, bool(task.like and ROW_NAME in task.like.rules)):
        layout.names, layout.row_names = [ROW_NAME, *layout.names], True
        layout.warn(
            "row_names",
            "Every row has one more cell than the header, as R writes them, so the first is "
            f"taken as the row's name, in the column {ROW_NAME!r}.",
        )
    layout.n_cells = max(index + 1 for index, name in enumerate(layout.names) if name.strip())


def _name_by_position(layout: Layout, rows: list[Row], task: Task, guessed: bool) -> None:
    width = usual_length(rows)
    trailing = width > 1 and not any(column_of(rows, width - 1))
    layout.n_cells = width - trailing
    layout.names = headerless_names(width, trailing, task)
    if guessed:
        layout.warn(
            "no_header",
            f"The first row ({listing(rows[0])}) looks like data, so the columns are named "
            "column_1, column_2, …. If it holds names, pass `header=true`.",
        )
