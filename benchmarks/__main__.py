"""Prints our figure, the peer's and the ratio for each workload."""

import argparse
import math
import os
import platform
from pathlib import Path

import sklearn

from benchmarks import accuracy, h2o_peer, matrix, serving, training, upload
from benchmarks.data import DataFolder
from benchmarks.measure import Run
from benchmarks.service import running_service

SUITES = {
    "training": training.run,
    "upload": upload.run,
    "serving": serving.run,
    "accuracy": accuracy.run,
    "matrix": matrix.run,
    "h2o": h2o_peer.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; default: all")
    parser.add_argument("--data", type=Path, required=True, help="a folder with an index.json")
    parser.add_argument("--only", default="", help="run the workloads whose name matches this")
    parser.add_argument(
        "--targets", action="store_true", help="training: only each target's own workload"
    )
    parser.add_argument(
        "--minutes", type=float, default=math.inf, help="matrix: begin no cell after so long"
    )
    parser.add_argument("--repeats", type=int, default=3, help="timings to take the median of")
    parser.add_argument("--weka", type=Path, help="weka.jar, to time JRip on this machine")
    parser.add_argument("--database", help="a URL; default: SQLite in a temporary folder")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    versions = f"Python {platform.python_version()}, scikit-learn {sklearn.__version__}"
    print(f"{os.cpu_count()} cores, {platform.machine()}, {versions}")
    with running_service(options.database) as service:
        data = DataFolder(options.data)
        choices = options.only, options.repeats, options.weka, options.targets, options.minutes
        run = Run(service, data, *choices)
        for name in options.suites or SUITES:
            SUITES[name](run)


if __name__ == "__main__":
    main()
