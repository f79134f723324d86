"""Subsampling and windows, by the CPU's draws. A thread takes a *run*: the ids that one warp will train."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.kernels.cuda.jit import DeviceArray, Kernel, cuda, ported
from wordvec_cli.kernels.cuda.runtime import UNITS
from wordvec_cli.kernels.train import windows
from wordvec_cli.kernels.train.windows import Sampling

_sample_windows = ported(windows.sample_windows)


class Spans(NamedTuple):
    """Equal stretches of the corpus, each with its margins."""

    ids: DeviceArray
    places: DeviceArray  # per span: where it begins in the corpus, and where its margin begins in `ids`
    length: int


class Runs(NamedTuple):
    """`kept[run, :lengths[run]]` is what the CPU would keep of a job. It has room for the margins too."""

    kept: DeviceArray
    lengths: DeviceArray


@Kernel
def draw_runs(spans: Spans, sampling: Sampling, key: int, runs: Runs, totals: DeviceArray) -> None:
    """Consecutive runs come from different spans, so that the warps at work seldom share a topic's words."""
    run, margins = cuda.grid(1), 2 * sampling.margin
    if run < len(runs.lengths):
        run_ids = runs.kept.shape[1] - margins
        span, skipped = run % len(spans.places), run // len(spans.places) * run_ids
        position = cuda.local.array(1, np.int64)
        position[0], first = spans.places[span, 0] + skipped, spans.places[span, 1] + skipped
        own = spans.ids[None, first : first + min(run_ids, spans.length - skipped) + margins]
        runs.lengths[run], tokens = _sample_windows(own, position, sampling, key, runs.kept[run])
        cuda.atomic.add(totals, UNITS, np.float64(tokens))
