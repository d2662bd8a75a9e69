"""Where a record's dynamics may change."""

import itertools

import numpy as np

from chaoslib.diagnosis.preparation import Prepared
from chaoslib.diagnosis.shape_features import small_log
from chaoslib.phase_space.predictability import local_errors
from chaoslib.series.gate import Floats

MIN_VALUES, MIN_STRETCH = 600, 150
BLOCKS, MAX_BLOCK, MIN_BLOCKS = 40, 250, 6
REFERENCES = 1200
CLEAR_CONTRAST, LEAST_CONTRAST = 6.5, 0.35  # in standard errors, and in the log of a distance or an error


def likely_stretches(prepared: Prepared, length: int) -> list[tuple[slice, slice]]:
    """If one stretch of the `length` samples is far harder or easier to forecast, it and those beside it.

    Each comes with its core, which leaves out the blocks in which the change may lie.
    """
    if length < MIN_VALUES:
        return []
    measures, fewest = _by_block(prepared), max(MIN_BLOCKS, -(-MIN_STRETCH * BLOCKS // length))
    starts, stops = [0, *range(fewest, BLOCKS)], [*range(BLOCKS - fewest + 1), BLOCKS]
    spans = np.array([(a, b) for a in starts for b in stops if fewest <= b - a < BLOCKS])
    inside = (spans[:, :1] <= np.arange(BLOCKS)) & (np.arange(BLOCKS) < spans[:, 1:])
    known = ~np.isnan(measures).any(axis=1)
    inside, measures = inside[:, known], measures[known]
    within = inside.sum(axis=1, keepdims=True)
    without = len(measures) - within
    usable = np.flatnonzero(np.minimum(within, without) >= MIN_BLOCKS / 2)
    if not len(usable):
        return []
    inside, within, without = inside[usable], within[usable], without[usable]
    contrast = inside @ measures / within - ~inside @ measures / without
    between = contrast**2 * within * without / len(measures)
    scatter = (len(measures) * measures.var(axis=0) - between) / (len(measures) - 2)
    clarity = np.where(np.abs(contrast) > LEAST_CONTRAST, between / (scatter + 1e-4), 0).max(axis=1)
    if clarity.max() < CLEAR_CONTRAST**2:
        return []
    edges, margin = (
        sorted({0, *(spans[usable[clarity.argmax()]] * length // BLOCKS).tolist(), length}),
        length // BLOCKS,
    )
    return [
        (slice(start, stop), slice(start + margin * (start > 0), stop - margin * (stop < length)))
        for start, stop in itertools.pairwise(edges)
    ]


def _by_block(prepared: Prepared) -> Floats:
    """The typical log of each block's distance to neighbours, and of its forecast errors at three leads."""
    blocks = [block[:MAX_BLOCK] for block in np.array_split(prepared.whole, BLOCKS)]
    cut = len(prepared.whole) > BLOCKS * MAX_BLOCK
    blocks = [np.append(block, np.full(20, np.nan)) for block in blocks] if cut else blocks
    made = local_errors(
        np.concatenate(blocks), 4, prepared.delay - 1, 8, np.array([1, 4, 12]), count=12, references=REFERENCES
    )
    block_of = np.cumsum([len(block) for block in blocks]).searchsorted(made.times, "right")
    logs, counts = small_log(np.column_stack([made.distances, made.errors])), np.bincount(block_of, minlength=BLOCKS)
    return np.column_stack(
        [np.bincount(block_of, one, BLOCKS) / np.where(counts > 2, counts, np.nan) for one in logs.T]
    )
