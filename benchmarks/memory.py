"""How far resident memory grows while some work runs."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

LISTING_SECONDS = 0.2
"""Finding new processes reads the whole process table, so it is done seldom."""


def peak_growth[Result](
    work: Callable[[], Result], pid: int | None = None, every: float = 0.02
) -> tuple[Result, int]:
    """Its result, and the bytes by which a process (default: this one) and its descendants grew."""
    root, done = psutil.Process(pid), threading.Event()
    peaks = dict.fromkeys([root, *root.children(recursive=True)], 0)

    def sample() -> None:
        for process, peak in peaks.items():
            with suppress(psutil.Error):
                peaks[process] = max(peak, process.memory_info().rss)

    def watch() -> None:
        listed = time.monotonic()
        while not done.wait(every):
            if time.monotonic() - listed > LISTING_SECONDS:
                listed = time.monotonic()
                peaks.update({new: 0 for new in root.children(recursive=True) if new not in peaks})
            sample()

    sample()
    before = sum(peaks.values())
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        result = work()
    finally:
        done.set()
        watcher.join()
    sample()
    return result, sum(peaks.values()) - before
