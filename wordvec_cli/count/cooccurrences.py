"""Counts a corpus's co-occurrences, on threads and within a budget of memory.

The matrix is cut into bands of rows and the corpus into chunks. Each band of each chunk is counted alone,
and a band's counts from different chunks add up exactly, in any order.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from threading import Event, local
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import RECORD, Cooccurrences, Int64s, UInt32s, sort_cursors
from wordvec_cli.core.messages import log, tracked
from wordvec_cli.core.options.base import parse_size
from wordvec_cli.core.options.corpus import CooccurOptions, RunOptions, VocabOptions
from wordvec_cli.core.parallel import Result, ordered_map, thread_count
from wordvec_cli.formats.cooccurrences import CooccurJob, save_cooccurrences
from wordvec_cli.kernels.text import cooccurrence
from wordvec_cli.kernels.text.cooccurrence import SUMMED, Band, InvertedChunk, Summed
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.streams import PathLike, Scratch
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import ID_BYTES, IdStore, read_token_ids

BAND_CELLS = 1 << 18
_PAIRS_PER_CELL = 16  # counting this many pairs takes about as long as writing one cell
_BYTES_PER_TOKEN = 9  # its id, its position, and its share of the sort's cursors
_BYTES_PER_THREAD = 4 * BAND_CELLS * SUMMED.itemsize
_BYTES_PER_THREAD_AND_WORD = 32  # a row's sums, and its cells
_LONGEST_CHUNK = 1 << 31
_FEWEST_LONG_ROW_PAIRS = 1 << 12
_STEPS_BETWEEN_STOPS = 1 << 22  # ids or pairs in one call, which Ctrl-C must wait for


class CountingPlan:
    """How to count a corpus, given how often each word occurs in the whole of it.

    A pair at distance d adds `weights[d]`, in units of 1/`scale`.
    """

    def __init__(self, occurrences: Int64s, options: CooccurOptions) -> None:
        self.words, self.window, self.symmetric = len(occurrences), options.window, options.context != "left"
        self.pairs_per_token, self.memory = self.window * (1 + self.symmetric), options.memory
        divisors = range(1, self.window + 1) if options.weighting == "distance" else [1] * self.window
        # Every 1/d is exact if their common denominator leaves room for the greatest possible sum.
        room = 2**62 // math.ceil(2 * sum(1 / divisor for divisor in divisors) * int(occurrences.max()))
        self.scale = scale = min(math.lcm(*divisors), 1 << room.bit_length() - 1)
        self.weights = np.array([0, *((scale + divisor // 2) // divisor for divisor in divisors)], np.int64)

        pairs = occurrences * self.pairs_per_token
        cells = np.minimum(pairs, self.words)
        band_of_row = np.cumsum(cells + pairs // _PAIRS_PER_CELL) // BAND_CELLS
        edges = [0, *(np.flatnonzero(np.diff(band_of_row)) + 1).tolist(), self.words]
        self.bands = [Band(start, stop, int(cells[start:stop].sum())) for start, stop in pairwise(edges)]

    def share_memory(self, length: int, threads: int) -> tuple[int, int]:
        """How many threads fit in half of `--memory`, and how many of `length` ids in the rest."""
        budget = parse_size(self.memory)
        per_thread = _BYTES_PER_THREAD + _BYTES_PER_THREAD_AND_WORD * self.words
        threads = max(min(threads, budget // (2 * per_thread)), 1)
        tokens = max(budget - threads * per_thread, budget // 2) // _BYTES_PER_TOKEN
        # A budget of a few kilobytes must not turn a long corpus into millions of runs.
        return threads, min(max(tokens, min(length // 200, 1 << 18), 1), _LONGEST_CHUNK)

    def as_records(self, summed: Summed) -> Cooccurrences:
        """Turn a band's final sums into the file's records, in place."""
        records = summed.view(RECORD)
        cooccurrence.scale_values(summed, float(self.scale), records)
        return records


def load_chunk(plan: CountingPlan, store: IdStore, start: int, stop: int, threads: int) -> InvertedChunk:
    """Read entries `start` to `stop` of a stream of ids, and list the positions of each word."""
    margin, before = plan.window + 1, min(plan.window, start)
    ids = np.empty(stop - start + 2 * margin, np.int32)
    ids[:margin] = ids[-margin:] = LINE_END
    wanted = ids[margin - before : -1]
    for first in range(0, len(wanted), _STEPS_BETWEEN_STOPS):
        store.read_into(wanted[first : first + _STEPS_BETWEEN_STOPS], (start - before + first) * ID_BYTES)

    # A counting sort lists the positions.
    parts = max(min(threads, len(ids) // (16 * plan.words)), 1)  # keeps the cursors small beside the ids
    edges = np.linspace(margin, len(ids) - margin, parts + 1).astype(np.int64).tolist()
    cursors = np.zeros((parts, plan.words), np.uint32)

    def place_all(positions: UInt32s) -> UInt32s:
        stopping = Event()

        def place(part: int) -> None:
            for start, stop in _stretches(edges[part], edges[part + 1], _STEPS_BETWEEN_STOPS, stopping):
                cooccurrence.place_positions(ids, start, stop, cursors[part], positions)

        list(ordered_map(place, range(parts), threads, stopping))
        return positions

    place_all(np.empty(0, np.uint32))
    starts, cursors[:] = sort_cursors(cursors)
    return InvertedChunk(ids, place_all(np.empty(starts[-1], np.uint32)), starts.astype(np.uint32))


def _stretches(start: int, stop: int, step: int, stopping: Event | None) -> Iterator[tuple[int, int]]:
    for first in range(start, stop, step):
        if stopping and stopping.is_set():
            return
        yield first, min(first + step, stop)


class RowSummer(local):
    """Counts and merges bands. Each thread that uses it gets scratch arrays of its own."""

    def __init__(self, plan: CountingPlan) -> None:
        self._plan = plan
        self._scratch = cooccurrence.row_scratch(plan.words)

    def count(self, chunk: InvertedChunk, band: Band, stopping: Event | None = None) -> Summed:
        """A sorted run of the band's cells in this chunk. Once `stopping` is set, it is left unfinished."""
        plan, sums = self._plan, self._scratch[0]
        weighting, out = (plan.weights, plan.symmetric), np.empty(band.most_cells + 1, SUMMED)
        tokens = np.diff(chunk.starts[band.start : band.stop + 1])
        is_long = tokens > max(plan.words, _FEWEST_LONG_ROW_PAIRS) // plan.pairs_per_token
        first, size, step = band.start, 0, max(_STEPS_BETWEEN_STOPS // plan.pairs_per_token, 1)
        for row in [*(band.start + np.flatnonzero(is_long)).tolist(), band.stop]:
            short_rows = band._replace(start=first, stop=row)
            size += cooccurrence.count_rows(chunk, short_rows, *weighting, self._scratch, out[size:])
            if row < band.stop:
                for start, stop in _stretches(chunk.starts[row], chunk.starts[row + 1], step, stopping):
                    cooccurrence.sum_windows(chunk, start, stop, *weighting, sums)
                size += cooccurrence.emit_sums(row, sums, out[size:])
            first = row + 1
        return out[:size]

    def merge(self, runs: Iterable[Summed], band: Band) -> Summed:
        """The sum of a band's runs. It takes a few at a time, so their number does not add to memory."""
        waiting: list[Summed] = []
        size = 0
        for run in runs:
            if size > 2 * band.most_cells:
                waiting = [self._merge(waiting, band)]
                size = len(waiting[0])
            waiting.append(run)
            size += len(run)
        return self._merge(waiting, band)

    def _merge(self, runs: list[Summed], band: Band) -> Summed:
        sizes = np.array([len(run) for run in runs], np.int64)
        stops = sizes.cumsum()
        cells = np.concatenate([run.view(np.int64) for run in runs]).view(SUMMED)  # records copy slowly
        out = np.empty(band.most_cells, SUMMED)
        return out[: cooccurrence.merge_rows(cells, stops - sizes, stops, band, self._scratch, out)]


def write_cooccurrences(sources: Sources, job: CooccurJob, output: PathLike) -> tuple[int, int]:
    """Count a corpus on this machine. Return the numbers of tokens and of cells."""
    with read_token_ids(sources, job.vocabulary, VocabOptions()) as ids:
        ids.require_pairs()
        plan = CountingPlan(ids.occurrences, job.options)
        bands = partial(count_cooccurrences, plan, ids.store, sources.run)
        return ids.tokens, save_cooccurrences(output, job, bands)


def count_cooccurrences(
    plan: CountingPlan, store: IdStore, run: RunOptions, finish: Callable[[Cooccurrences], Result]
) -> Iterator[Result]:
    """Count a stream of ids. Pass the sorted records, in bands, through `finish` on the threads."""
    length = store.size // ID_BYTES
    threads, chunk_length = plan.share_memory(length, thread_count(run.threads))
    summer, stopping = RowSummer(plan), Event()
    chunks, bands = -(-length // chunk_length), range(len(plan.bands))

    def each_band(label: str, work: Callable[[int], Any]) -> Iterator[Any]:
        stopping.clear()
        return tracked(label, ordered_map(work, bands, threads, stopping), "bands", len(bands))

    def count(chunk: InvertedChunk, label: str, use: Callable[[Summed], Any]) -> Iterator[Any]:
        return each_band(label, lambda at: use(summer.count(chunk, plan.bands[at], stopping)))

    def finished(cells: Summed) -> Result:
        return finish(plan.as_records(cells))

    if chunks == 1:
        yield from count(load_chunk(plan, store, 0, length, threads), "counting", finished)
        return
    log.info(f"counting in {chunks:,} parts, to keep to --memory {plan.memory}")
    with Scratch(run.temp_dir, in_memory=0) as spilled:

        def store_run(cells: Summed) -> tuple[int, int]:
            return spilled.write(cells.view(np.uint8)), len(cells)

        def spill(part: int) -> Int64s:
            """Count one chunk. Return where each band's run lies in `spilled`, and its number of cells."""
            chunk = load_chunk(plan, store, length * part // chunks, length * (part + 1) // chunks, threads)
            return np.array(list(count(chunk, f"counting {part + 1}/{chunks}", store_run)), np.int64)

        def runs(band: int) -> Iterator[Summed]:
            for offset, size in places[:, band].tolist():
                spilled.read_into((cells := np.empty(size, SUMMED)).view(np.uint8), offset)
                yield cells

        places = np.array([spill(part) for part in range(chunks)])
        yield from each_band("merging", lambda at: finished(summer.merge(runs(at), plan.bands[at])))
