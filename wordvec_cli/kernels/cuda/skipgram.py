"""Skip-gram with negatives on the GPU. Each warp trains one *run* of consecutive token ids at a time.

For each centre the warp loads the output rows of the centre and of its noise words into registers. Every
neighbour in the window trains against them there, and their changes go back once, at the window's end.
Nothing is held longer than that, since other warps are moving the same rows.

Slot 0 is the centre and slot k the k-th noise word. If the slots do not all fit the registers, they
train in groups. No branch around a sum over lanes depends on the lane, so all lanes reach the sum together.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.kernels.cuda.jit import DeviceArray, Kernel, cuda, device, ported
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

# A step moves a score by about its rate times the rows' squared lengths. If it may overshoot freely, the
# rows grow, and overshoot further. So long rows take a lower rate, which keeps that product below this.
LONGEST_STEP = np.float32(2)
# A group's rows are measured only as a window begins, so this is added to their squared length.
GROWTH_IN_WINDOW = np.float32(4)

# Values of a group's rows in one lane. Each takes two registers, of the 255 that a lane may have.
_HELD_VALUES = 64
_LARGEST_GROUP = 8
_LOWEST_SCORE = np.float32(-30)

_random_bits, _draw_alias = ported(draws.random_bits), ported(draws.draw_alias)
_window_size, _neighbour = ported(windows.window_size), ported(windows.neighbour)
_sample_windows = ported(windows.sample_windows)


class Spans(NamedTuple):
    """Equally long parts of the corpus, each with its margins."""

    ids: DeviceArray
    places: DeviceArray  # per span: where it begins in the corpus, and where its margin begins in `ids`
    length: int


class Runs(NamedTuple):
    """`kept[run, :lengths[run]]` has a run's subsampled tokens and windows, as from `sample_windows`."""

    kept: DeviceArray
    lengths: DeviceArray


class Model(NamedTuple):
    inputs: DeviceArray
    outputs: DeviceArray
    input_ceilings: DeviceArray  # per row: the highest rate at which it may move
    output_ceilings: DeviceArray


class Noise(NamedTuple):
    table: DeviceArray
    per_centre: int
    key: int


class Settings(NamedTuple):
    rates: DeviceArray  # per run
    loss_mask: int  # one centre in this many, plus one, reports its loss


class _Window(NamedTuple):
    kept: DeviceArray
    centre: int
    key: np.uint64
    rate: np.float32
    measured: bool


class _Group(NamedTuple):
    """One lane's registers for the slots in hand."""

    words: DeviceArray
    weights: DeviceArray  # 1, or 0 for a slot that takes no part
    ceilings: DeviceArray
    rows: DeviceArray
    changes: DeviceArray


class _Source(NamedTuple):
    """One lane's registers for the neighbour in hand."""

    row: DeviceArray
    gradient: DeviceArray
    sums: DeviceArray  # its score with each slot, and last the rows' squared lengths


@Kernel
def draw_runs(spans: Spans, sampling: Sampling, key: int, runs: Runs, totals: DeviceArray) -> None:
    """Subsample a run in each thread. Neighbouring runs come from different spans, to share fewer words."""
    run, margins = cuda.grid(1), 2 * sampling.margin
    if run < len(runs.lengths):
        run_ids = runs.kept.shape[1] - margins
        span, skipped = run % len(spans.places), run // len(spans.places) * run_ids
        position = cuda.local.array(1, np.int64)
        position[0], first = spans.places[span, 0] + skipped, spans.places[span, 1] + skipped
        own = spans.ids[None, first : first + min(run_ids, spans.length - skipped) + margins]
        runs.lengths[run], tokens = _sample_windows(own, position, sampling, key, runs.kept[run])
        cuda.atomic.add(totals, UNITS, np.float64(tokens))


@device
def _sigmoid(score: np.float32) -> np.float32:
    return np.float32(ONE / (ONE + math.exp(-max(score, _LOWEST_SCORE))))


@device
def _logistic_loss(score: np.float32, label: np.float32) -> np.float32:
    return np.float32(max(score, ZERO) - label * score + math.log(ONE + math.exp(-abs(score))))


@device
def _load_group(
    group: _Group, window: _Window, first_slot: int, noise: Noise, model: Model, dim: int
) -> None:
    """Draw a group's words and load their rows. Padding, and noise that is the centre, get weight 0."""
    target = window.kept[window.centre, WORD]
    for at in range(len(group.words)):
        slot = first_slot + at
        word = (
            _draw_alias(noise.table, _random_bits(window.key, slot))
            if 0 < slot <= noise.per_centre
            else target
        )
        group.words[at] = word
        group.weights[at] = ONE if slot == 0 or word != target else ZERO
    for at in range(len(group.words)):
        load_part(model.outputs[group.words[at]], dim, group.rows[at])
        group.ceilings[at] = model.output_ceilings[group.words[at]]
        for place in range(group.changes.shape[1]):
            group.changes[at, place] = ZERO


@device
def _train_window(
    group: _Group, source: _Source, window: _Window, has_centre: bool, model: Model, dim: int
) -> np.float32:
    """Train every neighbour against the group, and return the loss if it is to be measured."""
    slots, loss, mean_square = len(group.words), ZERO, ZERO
    for slot in range(slots):
        mean_square += dot_parts(group.rows[slot], group.rows[slot]) / np.float32(slots)
    for number in range(_window_size(window.kept, window.centre)):
        word = _neighbour(window.kept, window.centre, number)
        load_part(model.inputs[word], dim, source.row)
        ceiling = model.input_ceilings[word]
        for slot in range(slots):
            source.sums[slot] = dot_parts(source.row, group.rows[slot])
        source.sums[slots] = dot_parts(source.row, source.row) + mean_square
        sum_over_lanes(source.sums)
        rate = min(window.rate, LONGEST_STEP / (GROWTH_IN_WINDOW + source.sums[slots]))
        for place in range(len(source.row)):
            source.gradient[place] = ZERO
        for slot in range(slots):
            score, label = source.sums[slot], ONE if has_centre and slot == 0 else ZERO
            error = group.weights[slot] * (label - _sigmoid(score))
            step = min(rate, group.ceilings[slot]) * error
            for place in range(len(source.row)):
                source.gradient[place] += error * group.rows[slot, place]
                group.rows[slot, place] += step * source.row[place]
                group.changes[slot, place] += step * source.row[place]
        add_part(model.inputs[word], dim, source.gradient, min(rate, ceiling))
        if window.measured:
            for slot in range(slots):
                label = ONE if has_centre and slot == 0 else ZERO
                loss += group.weights[slot] * _logistic_loss(source.sums[slot], label)
    for slot in range(slots):
        add_part(model.outputs[group.words[slot]], dim, group.changes[slot], ONE)
    return loss


def group_size(dim: int, negative: int) -> int:
    """The number of slots in a group, for as few groups as fit the registers, all of about one size."""
    most = min(max(_HELD_VALUES // part_length(dim), 1), _LARGEST_GROUP)
    return math.ceil((negative + 1) / math.ceil((negative + 1) / most))


@functools.cache
def run_trainer(dim: int, slots: int) -> Kernel:
    """Build the training kernel for these sizes, which must be constants for rows to stay in registers."""
    part, sums = part_length(dim), slots + 1

    def train_runs(runs: Runs, model: Model, noise: Noise, settings: Settings, totals: DeviceArray) -> None:
        group = _Group(
            cuda.local.array(slots, np.uint32),
            cuda.local.array(slots, np.float32),
            cuda.local.array(slots, np.float32),
            cuda.local.array((slots, part), np.float32),
            cuda.local.array((slots, part), np.float32),
        )
        source = _Source(
            cuda.local.array(part, np.float32),
            cuda.local.array(part, np.float32),
            cuda.local.array(sums, np.float32),
        )
        for run in range(cuda.blockIdx.x, len(runs.lengths), cuda.gridDim.x):
            kept, rate, loss, samples = runs.kept[run], settings.rates[run], ZERO, 0
            for centre in range(runs.lengths[run]):
                pairs = _window_size(kept, centre)
                if pairs == 0:
                    continue
                key = _random_bits(noise.key, run * len(kept) + centre)
                window = _Window(kept, centre, key, rate, key & np.uint64(settings.loss_mask) == np.uint64(0))
                samples += pairs * window.measured
                for first_slot in range(0, noise.per_centre + 1, slots):
                    _load_group(group, window, first_slot, noise, model, dim)
                    loss += _train_window(group, source, window, first_slot == 0, model, dim)
            if cuda.threadIdx.x == 0:
                cuda.atomic.add(totals, LOSS, np.float64(loss))
                cuda.atomic.add(totals, SAMPLES, np.float64(samples))

    return Kernel(train_runs)
