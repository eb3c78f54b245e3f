"""The pairs of an event and a non-event that an AUC compares.

With ``folds``, only patients whom the same model scored are compared. Pooling folds would also rank the folds'
models against each other, which pulls a weak model below 0.5 and flatters whatever is compared with it.

With ``sites``, only patients of the same site are compared, so that telling sites apart earns nothing.
"""

from dataclasses import dataclass

import numpy as np

from rectal_radiomics.training.statistics.repeats import fold_members


@dataclass(frozen=True)
class Block:
    """Patients who may be compared with each other."""

    events: np.ndarray
    others: np.ndarray
    pair_weight: float
    """Between sites it is one over the block's size, so that a site counts by its patients and not by their square."""


def blocks_of(
    y: np.ndarray, shape: tuple[int, ...], folds: np.ndarray | None, sites: np.ndarray | None
) -> list[list[Block]]:
    """For each repeat, the blocks that have both outcomes."""
    y = np.asarray(y, dtype=bool)
    repeats = []
    for sets in fold_members(folds, shape, sites):
        blocks = []
        for members in sets:
            events, others = members[y[members]], members[~y[members]]
            pair_weight = 1.0
            if sites is not None:
                pair_weight = 1 / len(members)
            if len(events) and len(others):
                blocks.append(Block(events, others, pair_weight))
        repeats.append(blocks)
    return repeats


def weight_below(scores: np.ndarray, rivals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each score, the weight of the rivals that it beats and half that of those it ties with."""
    order = np.argsort(rivals)
    running = np.zeros((*weights.shape[:-1], len(rivals) + 1))
    running[..., 1:] = weights[..., order].cumsum(axis=-1)
    first = np.searchsorted(rivals[order], scores, "left")
    last = np.searchsorted(rivals[order], scores, "right")
    return (running[..., first] + running[..., last]) / 2


def in_order(scores: np.ndarray, block: Block) -> np.ndarray:
    """Events by non-events: 1 where the event scores higher, a half for a tie, else 0."""
    return (1 + np.sign(scores[block.events, None] - scores[block.others])) / 2
