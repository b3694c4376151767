"""Timing, and printing the result as a Markdown table."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.data import DataFolder
from benchmarks.service import Service

ONCE_SECONDS = 12


@dataclass(frozen=True)
class Run:
    """What every suite is given."""

    service: Service
    data: DataFolder
    only: str
    repeats: int
    weka: Path | None
    targets: bool = False
    minutes: float = math.inf

    def medians(self, contenders: dict[str, Callable[[], Any]]) -> dict[str, tuple[float, Any]]:
        """Each one's median seconds and last result. They take turns, after one warming round.

        One that takes over `ONCE_SECONDS` is timed that once, as warming makes no odds to it.
        """
        warming = {name: timed(work) for name, work in contenders.items()}
        timings = {name: [one] for name, one in warming.items() if one[0] > ONCE_SECONDS}
        quick = [name for name in contenders if name not in timings]
        # Quick work is noisier, and can afford more rounds.
        n_rounds = min(int(3 / (sum(warming[name][0] for name in quick) or 1)), 41)
        for _ in range(max(self.repeats, n_rounds)):
            for name in quick:
                timings.setdefault(name, []).append(timed(contenders[name]))
        return {
            name: (statistics.median(one[0] for one in timings[name]), timings[name][-1][1])
            for name in contenders
        }


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def verdict(ratio: float, target: float | None) -> str:
    return "" if target is None else f"{target:g}x {'met' if ratio >= target else 'missed'}"
