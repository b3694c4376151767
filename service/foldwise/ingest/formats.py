"""From an upload to its grid, whatever the format."""

from pathlib import Path

from foldwise.ingest.decoding import decode
from foldwise.ingest.delimited import read_delimited
from foldwise.ingest.grid import Grid, Task
from foldwise.ingest.names import settle_names
from foldwise.ingest.unpack import unpack


def read_grid(path: Path, task: Task) -> Grid:
    """The raw cells of an upload."""
    path, _ = unpack(path, task)
    grid = read_delimited(decode(path, task), task)
    settle_names(grid, task)
    return grid
