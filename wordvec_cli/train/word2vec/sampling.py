"""Reads jobs of ids from the temporary file, and draws their windows."""

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.kernels.train.windows import Sampling, sample_windows
from wordvec_cli.text.token_ids import ID_BYTES, IdStore
from wordvec_cli.train.word2vec.plan import CorpusPlan

_JOBS_AT_ONCE = 8


class Sampler:
    """One thread's buffers. What `sample` returns lasts until its next call."""

    def __init__(self, plan: CorpusPlan, ids: IdStore, sampling: Sampling | None = None) -> None:
        self._plan, self._ids, self._sampling = plan, ids, sampling or plan.sampling
        self._jobs = np.empty((_JOBS_AT_ONCE, plan.job_size + 2 * plan.margin), np.int32)
        self._kept = np.empty((0, 3), np.int32)

    def sample(self, starts: Int64s, key: int) -> tuple[Int32s, int]:
        """The tokens that stay of these jobs, with their windows, and the number of tokens read."""
        plan, room = self._plan, len(starts) * self._jobs.shape[1]
        if len(self._kept) < room:
            self._kept = np.empty((room + room // 8, 3), np.int32)  # untouched pages cost nothing
        filled = tokens = 0
        for first in range(0, len(starts), _JOBS_AT_ONCE):
            some = starts[first : first + _JOBS_AT_ONCE]
            for job, start in zip(self._jobs, some.tolist(), strict=False):
                self._read(job, start - plan.margin)
            rows, read = sample_windows(
                self._jobs[: len(some)], some, self._sampling, key, self._kept[filled:]
            )
            filled, tokens = filled + rows, tokens + read
        return self._kept[:filled], tokens

    def _read(self, job: Int32s, start: int) -> None:
        """Beyond either end of the corpus lie line ends."""
        before = max(0, -start)
        if before or start + len(job) > self._plan.length:
            job.fill(-1)
        self._ids.read_into(job[before:], (start + before) * ID_BYTES)
