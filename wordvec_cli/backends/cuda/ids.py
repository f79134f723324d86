"""A corpus's ids for the GPU: all on the card if they fit, and else sent a batch at a time."""

import numpy as np

from wordvec_cli.backends.cuda.memory import input_fits
from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.kernels.cuda.runtime import DoubleBuffer, Gpu
from wordvec_cli.kernels.cuda.windows import Spans
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.text.token_ids import ID_BYTES, IDS_AT_ONCE, IdStore
from wordvec_cli.train.word2vec.plan import CorpusPlan


class DeviceIds:
    """Serves batches of up to `most_spans` spans, each of up to `longest_span` ids within one job."""

    def __init__(
        self, gpu: Gpu, store: IdStore, plan: CorpusPlan, most_spans: int, longest_span: int
    ) -> None:
        self._store, self._margin = store, plan.margin
        self._spans = DoubleBuffer(gpu, (most_spans, 2), np.int64)
        self._buffers: DoubleBuffer | None = None
        length = plan.length + plan.job_size + 2 * plan.margin  # the last job may overhang the end
        if input_fits(gpu, length * ID_BYTES, "token ids"):
            self._resident = gpu.empty((length,), np.int32)
            for first in range(0, length, IDS_AT_ONCE):
                piece = np.empty(min(IDS_AT_ONCE, length - first), np.int32)
                self._read(piece, first - plan.margin)
                gpu.write(self._resident[first : first + len(piece)], piece)
        else:
            self._buffers = DoubleBuffer(gpu, (most_spans * (longest_span + 2 * plan.margin),), np.int32)

    def batch(self, starts: Int64s, span_ids: int) -> Spans:
        if self._buffers is None:
            ids, offsets = self._resident, starts
        else:
            buffer, width = self._buffers.claim(), span_ids + 2 * self._margin
            offsets = np.arange(len(starts)) * width
            for offset, start in zip(offsets.tolist(), starts.tolist(), strict=True):
                self._read(buffer[offset : offset + width], start - self._margin)
            ids = self._buffers.send(len(starts) * width)
        return Spans(ids, self._spans.put(np.column_stack([starts, offsets])), span_ids)

    def _read(self, ids: Int32s, start: int) -> None:
        """Beyond either end of the corpus lie line ends."""
        ids.fill(LINE_END)
        self._store.read_into(ids[max(-start, 0) :], max(start, 0) * ID_BYTES)
