"""A progress bar of one line. A carriage return redraws it in terminals and notebooks alike."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from foldwise.contract.jobs import JobState, Progress

type Watcher = Callable[[JobState], object]
type Display = bool | Watcher | None
"""A bar or none, or a function to call with each state. None is a bar if someone is looking."""

_BAR_WIDTH = 24


@contextmanager
def displayed(display: Display) -> Iterator[Watcher]:
    """What to call with each state. A bar is erased at the end."""
    if callable(display):
        yield display
        return
    in_notebook = _in_notebook()
    stream = sys.stdout if in_notebook else sys.stderr  # A notebook paints stderr as an error.
    if display is None:
        display = in_notebook or (stream is not None and stream.isatty())
    drawn = 0

    def draw(state: JobState) -> None:
        nonlocal drawn
        if display:
            line = _line(state.progress, shutil.get_terminal_size().columns - 1)
            print(f"\r{line:<{drawn}}", end="", file=stream, flush=True)
            drawn = len(line)

    try:
        yield draw
    finally:
        if drawn:
            print(f"\r{'':<{drawn}}\r", end="", file=stream, flush=True)


def describe(progress: Progress) -> str:
    """Such as `training 4/11, 0:00:12 left`."""
    stage = "".join(filter(str.isprintable, progress.stage)).replace("_", " ")
    text = f"{stage} {progress.done:,}/{progress.total:,}"
    if progress.seconds_left is None:
        return text
    return f"{text}, {timedelta(seconds=round(progress.seconds_left))} left"


def _line(progress: Progress, width: int) -> str:
    size = min(_BAR_WIDTH, width // 4)
    filled = min(size * progress.done // max(progress.total, 1), size)
    return f"[{'#' * filled:-<{size}}] {describe(progress)}"[:width]


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
