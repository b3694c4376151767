"""Timing, and printing the result as a Markdown table."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.data import DataFolder
from benchmarks.service import Service


@dataclass(frozen=True)
class Run:
    """What every suite is given."""

    service: Service
    data: DataFolder
    only: str
    repeats: int
    weka: Path | None

    def medians(self, contenders: dict[str, Callable[[], Any]]) -> dict[str, tuple[float, Any]]:
        """Each one's median seconds and last result. They take turns, after one warming round."""
        warming = sum(_timed(work)[0] for work in contenders.values())
        # Quick work is noisier, and can afford more rounds.
        n_rounds = max(self.repeats, min(int(3 / warming), 41))
        rounds = [
            {name: _timed(work) for name, work in contenders.items()} for _ in range(n_rounds)
        ]
        return {
            name: (statistics.median(one[name][0] for one in rounds), rounds[-1][name][1])
            for name in contenders
        }


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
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
