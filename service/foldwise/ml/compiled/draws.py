"""Random numbers as a pure function of a seed, so that no order of work can change them."""

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.jit import kernel, step


@step
def derive(seed: int, index: int) -> int:
    """The `index`-th output of the SplitMix64 generator that starts at `seed`."""
    bits = np.uint64(seed) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@step
def below(bound: int, seed: int, index: int) -> int:
    """A whole number from 0 up to `bound`, which is under 2**31."""
    return ((derive(seed, index) & 0xFFFFFFFF) * bound) >> 32


@kernel
def draw_bootstrap(seed: int, weights: NDArray[np.uint16]) -> None:
    """Set each row's weight to the times that it is drawn, in as many draws as there are rows."""
    for row in range(len(weights)):
        weights[row] = 0
    for draw in range(len(weights)):
        weights[np.uint64(below(len(weights), seed, draw))] += 1
