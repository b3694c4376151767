"""Seeds follow from the job's seed and a purpose, never from the order in which work is done."""

import numpy as np

SPLITS, FOLD, FINAL, SCORED_ROWS, INNER, CANDIDATES, SELECTION, PROJECTION = range(8)


def derive_seed(seed: int, *purpose: int) -> int:
    """A 32-bit seed, which every library accepts, for one purpose."""
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1)[0])
