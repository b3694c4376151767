"""Growing one rule by beam search."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foldwise.ml.compiled.counting.layout import Tally
from foldwise.ml.compiled.counting.tally import ONE
from foldwise.ml.compiled.draws import derive
from foldwise.ml.compiled.jit import kernel, lowest_bit, step
from foldwise.ml.compiled.layout import MISSING_LEVEL, Ranked, Records
from foldwise.ml.compiled.rules.condition import find_condition
from foldwise.ml.compiled.rules.layout import ABOVE, AMONG, NOT_AMONG, OWN, Beam, Bits, Measure


@kernel
def search_beam(
    covered: Bits,
    sample: Records,
    max_conditions: int,
    ranked: Ranked,
    measure: Measure,
    tally: Tally,
    beam: Beam,
) -> tuple[int, int]:
    """Refine a rule that covers these rows of `sample`. Returns the best's length and place.

    sample: a MEMBER for each row. `tally.slot` gives each label's slot.
    """
    _begin(covered, sample, tally, beam)
    best = (0, 0)
    for length in range(1, max_conditions + 1):
        parents, children = beam.rules[length - 1], beam.rules[length]
        for place in range(len(children)):
            children[place].score, children[place].hits = -np.inf, 0
        for place in range(len(parents)):
            if 0 < parents[place].hits < parents[place].size:
                members = beam.members[(length - 1) % 2, place, : parents[place].n_rows]
                _refine(members, parents, place, children, ranked, measure, tally, beam.offer[0])
        if children[0].hits == 0:
            break
        for place in range(len(children)):
            child = children[place]
            if child.hits:
                n_above = parents[child.parent].n_rows
                above = beam.members[(length - 1) % 2, child.parent, :n_above]
                _keep(above, child, ranked.ranks[child.feature], beam.members[length % 2, place])
                if best[0] == 0 or _merit(child) > _merit(beam.rules[best]):
                    best = (length, place)
    return best


@step
def _begin(covered: Bits, sample: Records, tally: Tally, beam: Beam) -> None:
    members, root = beam.members[0, 0], beam.rules[0, 0]
    hits = size = n_rows = 0
    for index in range(len(covered)):
        word = covered[index]
        while word:
            member = sample[np.uint64(index * 64 + lowest_bit(word))]
            members[np.uint64(n_rows)] = member
            hits += (tally.slot[member.label] == OWN) * member.weight
            size += member.weight
            n_rows += 1
            word &= word - ONE
    root.hits, root.size, root.n_rows = hits, size, n_rows


@step
def _refine(
    members: Records,
    parents: Records,
    place: int,
    children: Records,
    ranked: Ranked,
    measure: Measure,
    tally: Tally,
    offer: Any,
) -> None:
    """Offer `children` the best refinement of one parent on each feature."""
    parent = parents[place].score, parents[place].hits, parents[place].size
    for feature in range(len(ranked.is_categorical)):
        offer.score = children[_worst(children)].score
        if find_condition(members, feature, ranked, measure, tally, parent, offer):
            key = derive(derive(feature, offer.level), 2 * offer.operator + offer.if_missing)
            offer.parent, offer.key = place, parents[place].key ^ key
            _admit(offer, children)


@step
def _admit(offer: Any, children: Records) -> None:
    """Let it replace the same conditions in another order, or else the worst, if it is better."""
    rival = _worst(children)
    for place in range(len(children)):
        if children[place].hits and children[place].key == offer.key:
            rival = place
    if _rank(offer) > _rank(children[rival]):
        children[rival] = offer


@step
def _worst(children: Records) -> int:
    worst = 0
    for place in range(1, len(children)):
        if _rank(children[place]) < _rank(children[worst]):
            worst = place
    return worst


@step
def _rank(rule: Any) -> tuple[float, int]:
    return rule.score, rule.hits


@step
def _merit(rule: Any) -> tuple[bool, float, int]:
    # The likelihood ratio can be highest for a wide rule that is wrong more often than right.
    return 2 * rule.hits > rule.size, rule.score, rule.hits


@step
def _keep(members: Records, rule: Any, ranks: NDArray[Any], kept: Records) -> None:
    """Copy the members that pass the rule's last condition, and count them."""
    level, if_missing = rule.level, rule.if_missing != 0
    lowest = level if rule.operator >= AMONG else MISSING_LEVEL
    opposite = (rule.operator == ABOVE) | (rule.operator == NOT_AMONG)
    size = 0
    for index in range(len(members)):
        rank = ranks[members[index].row]
        passes = ((lowest <= rank) & (rank <= level)) != opposite
        kept[np.uint64(size)] = members[index]
        size += if_missing if rank == MISSING_LEVEL else passes
    rule.n_rows = size
