"""Skip-gram with negatives: a thread draws the windows of a run of ids, and then a warp trains the run.

For each centre the warp loads the output rows of the centre and of its noise words into registers. Every
neighbour in the window trains against them there, and their changes go back once, at the window's end.
Nothing is held longer than that, since other warps are moving the same rows.

As on the CPU, slot 0 is the centre and slot k the k-th noise word. Slots that do not fit the registers
together take the window in groups. Every branch round a sum depends on the run alone, never on the lane.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numba import cuda

from wordvec_cli.kernels.cuda.jit import DeviceArray, Kernel, device, kernel, ported
from wordvec_cli.kernels.cuda.runtime import LOSS, SAMPLES, UNITS
from wordvec_cli.kernels.cuda.warp import (
    ONE,
    ZERO,
    add_part,
    dot_parts,
    load_part,
    part_length,
    sum_over_lanes,
)
from wordvec_cli.kernels.train import draws, windows
from wordvec_cli.kernels.train.windows import WORD, Sampling

RUN_IDS = 128
# Columns of the spans: where one begins in the corpus, and where its margin begins in the ids at hand.
POSITION, OFFSET = range(2)

# Values of a group's rows in one lane. Each takes two registers, of the 255 that a lane may have.
_HELD_VALUES = 64
_LARGEST_GROUP = 8
_LOWEST_SCORE = np.float32(-30)

_random_bits, _draw_alias = ported(draws.random_bits), ported(draws.draw_alias)
_sample_windows = ported(windows.sample_windows)
_window_size, _neighbour = ported(windows.window_size), ported(windows.neighbour)


@kernel
def draw_runs(
    ids: DeviceArray,
    spans: DeviceArray,
    span_ids: int,
    margin: int,
    keep: DeviceArray,
    shortest: int,
    longest: int,
    key: int,
    kept: DeviceArray,
    lengths: DeviceArray,
    totals: DeviceArray,
) -> None:
    """Cut spans of `span_ids` ids into runs, and fill `kept[run, :lengths[run]]` as the CPU fills a job's.

    Consecutive runs come from different spans, so that the warps at work seldom share a topic's words.
    """
    run = cuda.grid(1)
    if run < len(lengths):
        span, skipped = run % len(spans), run // len(spans) * RUN_IDS
        position = cuda.local.array(1, np.int64)
        position[0] = spans[span, POSITION] + skipped
        first = spans[span, OFFSET] + skipped
        own = ids[None, first : first + min(RUN_IDS, span_ids - skipped) + 2 * margin]
        sampling = Sampling(keep, shortest, longest, margin)
        lengths[run], tokens = _sample_windows(own, position, sampling, key, kept[run])
        cuda.atomic.add(totals, UNITS, np.float64(tokens))


class _Side(NamedTuple):
    """A matrix, and the highest rate at which each of its rows may move."""

    matrix: DeviceArray
    ceilings: DeviceArray


class _Registers(NamedTuple):
    """One lane's state: by slot of the group, and then for the neighbour in hand."""

    words: DeviceArray
    counted: DeviceArray  # 1, or 0 for a slot that takes no part
    rates: DeviceArray
    scores: DeviceArray
    targets: DeviceArray
    target_changes: DeviceArray
    source: DeviceArray
    source_change: DeviceArray


@device
def _train_pair(held: _Registers, has_centre: bool, measured: bool) -> np.float32:
    """Move the targets, and leave the source's change at a rate of 1. Return the loss, if `measured`."""
    scores, source, change = held.scores, held.source, held.source_change
    for slot in range(len(scores)):
        scores[slot] = dot_parts(source, held.targets[slot])
    sum_over_lanes(scores)
    for place in range(len(source)):
        change[place] = ZERO
    loss = ZERO
    for slot in range(len(scores)):
        sign = ONE if has_centre and slot == 0 else -ONE
        wrong_by = -sign * scores[slot]
        gain = sign * held.counted[slot] / (ONE + math.exp(-max(wrong_by, _LOWEST_SCORE)))
        if measured:
            loss += held.counted[slot] * (max(wrong_by, ZERO) + math.log(ONE + math.exp(-abs(wrong_by))))
        pull = gain * held.rates[slot]
        for place in range(len(source)):
            change[place] += gain * held.targets[slot, place]
            held.targets[slot, place] += pull * source[place]
            held.target_changes[slot, place] += pull * source[place]
    return loss


@device
def _train_window(
    held: _Registers,
    kept: DeviceArray,
    centre: int,
    inputs: _Side,
    outputs: _Side,
    dim: int,
    rate: np.float32,
    has_centre: bool,
    measured: bool,
) -> np.float32:
    """Train every neighbour of `centre` against the group of `held.words`."""
    for slot in range(len(held.words)):
        load_part(outputs.matrix[held.words[slot]], dim, held.targets[slot])
        held.rates[slot] = min(rate, outputs.ceilings[held.words[slot]])
        for place in range(len(held.source)):
            held.target_changes[slot, place] = ZERO
    loss = ZERO
    for number in range(_window_size(kept, centre)):
        word = _neighbour(kept, centre, number)
        load_part(inputs.matrix[word], dim, held.source)
        source_rate = min(rate, inputs.ceilings[word])
        loss += _train_pair(held, has_centre, measured)
        add_part(inputs.matrix[word], dim, held.source_change, source_rate)
    for slot in range(len(held.words)):
        add_part(outputs.matrix[held.words[slot]], dim, held.target_changes[slot], ONE)
    return loss


@device
def _draw_group(
    held: _Registers, target: int, first_slot: int, negative: int, table: DeviceArray, key: np.uint64
) -> None:
    """Noise that is the centre's own word does not count, and nor does the padding of the last group."""
    for at in range(len(held.words)):
        slot = first_slot + at
        word = _draw_alias(table, _random_bits(key, slot)) if 0 < slot <= negative else target
        held.words[at] = word
        held.counted[at] = ONE if slot == 0 or word != target else ZERO


def group_size(dim: int, negative: int) -> int:
    """Slots that share the registers: as few groups as will fit, all of about one size."""
    most = min(max(_HELD_VALUES // part_length(dim), 1), _LARGEST_GROUP)
    return math.ceil((negative + 1) / math.ceil((negative + 1) / most))


@functools.cache
def run_trainer(dim: int, negative: int) -> Kernel:
    """The training kernel. Only sizes that are known when it compiles can live in registers."""
    part, group = part_length(dim), group_size(dim, negative)

    def train_runs(
        kept: DeviceArray,
        lengths: DeviceArray,
        inputs: DeviceArray,
        outputs: DeviceArray,
        input_ceilings: DeviceArray,
        output_ceilings: DeviceArray,
        table: DeviceArray,
        rates: DeviceArray,
        key: int,
        loss_mask: int,
        totals: DeviceArray,
    ) -> None:
        held = _Registers(
            cuda.local.array(group, np.uint32),
            cuda.local.array(group, np.float32),
            cuda.local.array(group, np.float32),
            cuda.local.array(group, np.float32),
            cuda.local.array((group, part), np.float32),
            cuda.local.array((group, part), np.float32),
            cuda.local.array(part, np.float32),
            cuda.local.array(part, np.float32),
        )
        sources, targets = _Side(inputs, input_ceilings), _Side(outputs, output_ceilings)
        for run in range(cuda.blockIdx.x, len(lengths), cuda.gridDim.x):
            own, rate, loss, samples = kept[run], rates[run], ZERO, 0
            for centre in range(lengths[run]):
                pairs = _window_size(own, centre)
                if pairs == 0:
                    continue
                centre_key = _random_bits(key, run * len(own) + centre)
                measured = bool(centre_key & np.uint64(loss_mask) == np.uint64(0))
                samples += pairs * measured
                for slot in range(0, negative + 1, group):
                    _draw_group(held, own[centre, WORD], slot, negative, table, centre_key)
                    loss += _train_window(held, own, centre, sources, targets, dim, rate, slot == 0, measured)
            if cuda.threadIdx.x == 0:
                cuda.atomic.add(totals, LOSS, np.float64(loss))
                cuda.atomic.add(totals, SAMPLES, np.float64(samples))

    return kernel(train_runs)
