"""Counts a corpus's co-occurrences, on threads and within a budget of memory.

The matrix is cut into bands of rows and the corpus into chunks. Each band of each chunk is counted alone,
and a band's counts from different chunks add up exactly, in any order.
"""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from wordvec_cli.core.arrays import RECORD, Cooccurrences, Int32s, Int64s, UInt32s, sort_cursors
from wordvec_cli.core.messages import log, progress
from wordvec_cli.core.options.base import parse_size
from wordvec_cli.core.options.corpus import CooccurOptions, RunOptions, TextOptions, VocabOptions
from wordvec_cli.core.parallel import ordered_map, thread_count
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.cooccurrences import create_cooccurrences
from wordvec_cli.kernels.text import cooccurrence
from wordvec_cli.kernels.text.cooccurrence import SUMMED, Band, InvertedChunk, Summed
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.streams import PathLike, Scratch
from wordvec_cli.text.sources import Corpus
from wordvec_cli.text.token_ids import ID_BYTES, IdStore, read_token_ids

BAND_CELLS = 1 << 18
_PAIRS_PER_CELL = 16  # counting this many pairs takes about as long as writing one cell
_BYTES_PER_TOKEN = 9  # its id, its position, and its share of the sort's cursors
_BYTES_PER_THREAD = 4 * BAND_CELLS * SUMMED.itemsize
_BYTES_PER_THREAD_AND_WORD = 32  # a row's sums, and its cells
_LONGEST_CHUNK = 1 << 31
_FEWEST_LONG_ROW_PAIRS = 1 << 12
_STEPS_BETWEEN_STOPS = 1 << 22  # ids or pairs in one call, which Ctrl-C must wait for

Result = TypeVar("Result")


@dataclass(frozen=True)
class CountingPlan:
    """How to count a corpus. A pair at distance d adds `weights[d]`, in units of 1/`scale`."""

    words: int
    weights: Int64s
    scale: int
    symmetric: bool
    bands: list[Band]

    @property
    def window(self) -> int:
        return len(self.weights) - 1

    @property
    def pairs_per_token(self) -> int:
        return self.window * (1 + self.symmetric)


def plan_counting(occurrences: Int64s, options: CooccurOptions) -> CountingPlan:
    """Choose weights and bands from how often each word occurs in the whole corpus."""
    words, symmetric = len(occurrences), options.context == "symmetric"
    divisors = range(1, options.window + 1) if options.weighting == "distance" else [1] * options.window
    # Every 1/d is exact if their common denominator leaves room for the greatest possible sum.
    room = 2**62 // math.ceil(2 * sum(1 / divisor for divisor in divisors) * int(occurrences.max()))
    scale = min(math.lcm(*divisors), 1 << room.bit_length() - 1)
    weights = np.array([0, *((scale + divisor // 2) // divisor for divisor in divisors)], np.int64)

    pairs = occurrences * (options.window * (1 + symmetric))
    cells = np.minimum(pairs, words)
    band_of_row = np.cumsum(cells + pairs // _PAIRS_PER_CELL) // BAND_CELLS
    edges = [0, *(np.flatnonzero(np.diff(band_of_row)) + 1).tolist(), words]
    bands = [Band(start, stop, int(cells[start:stop].sum())) for start, stop in pairwise(edges)]
    return CountingPlan(words, weights, scale, symmetric, bands)


def share_memory(budget: int, length: int, plan: CountingPlan, threads: int) -> tuple[int, int]:
    """How many threads fit in half the budget, and how many tokens in the rest."""
    per_thread = _BYTES_PER_THREAD + _BYTES_PER_THREAD_AND_WORD * plan.words
    threads = max(min(threads, budget // (2 * per_thread)), 1)
    tokens = max(budget - threads * per_thread, budget // 2) // _BYTES_PER_TOKEN
    # A budget of a few kilobytes must not turn a long corpus into millions of runs.
    return threads, min(max(tokens, min(length // 200, 1 << 18), 1), _LONGEST_CHUNK)


def load_chunk(plan: CountingPlan, store: IdStore, start: int, stop: int, threads: int) -> InvertedChunk:
    """Read entries `start` to `stop` of a stream of ids, and list the positions of each word."""
    margin, before = plan.window + 1, min(plan.window, start)
    ids = np.empty(stop - start + 2 * margin, np.int32)
    ids[:margin] = ids[-margin:] = LINE_END
    wanted = ids[margin - before : -1]
    for first in range(0, len(wanted), _STEPS_BETWEEN_STOPS):
        store.read_into(wanted[first : first + _STEPS_BETWEEN_STOPS], (start - before + first) * ID_BYTES)
    return invert(plan, ids, threads)


def invert(plan: CountingPlan, ids: Int32s, threads: int) -> InvertedChunk:
    """List the positions of each word, by a counting sort. `ids` has a margin of window + 1 at each end."""
    margin = plan.window + 1
    parts = max(min(threads, len(ids) // (16 * plan.words)), 1)  # keeps the cursors small beside the ids
    edges = np.linspace(margin, len(ids) - margin, parts + 1).astype(np.int64).tolist()
    cursors = np.zeros((parts, plan.words), np.uint32)

    def place_all(positions: UInt32s) -> UInt32s:
        stopping = threading.Event()

        def place(part: int) -> None:
            for start, stop in _stretches(edges[part], edges[part + 1], _STEPS_BETWEEN_STOPS, stopping):
                cooccurrence.place_positions(ids, start, stop, cursors[part], positions)

        list(ordered_map(place, range(parts), threads, stopping))
        return positions

    place_all(np.empty(0, np.uint32))
    starts, cursors[:] = sort_cursors(cursors)
    return InvertedChunk(ids, place_all(np.empty(starts[-1], np.uint32)), starts.astype(np.uint32))


def _stretches(
    start: int, stop: int, step: int, stopping: threading.Event | None
) -> Iterator[tuple[int, int]]:
    for first in range(start, stop, step):
        if stopping and stopping.is_set():
            return
        yield first, min(first + step, stop)


class RowSummer(threading.local):
    """Counts and merges bands. Each thread that uses it gets scratch arrays of its own."""

    def __init__(self, plan: CountingPlan) -> None:
        self._plan = plan
        self._scratch = cooccurrence.row_scratch(plan.words)

    def count(self, chunk: InvertedChunk, band: Band, stopping: threading.Event | None = None) -> Summed:
        """A sorted run of the band's cells in this chunk. Once `stopping` is set, it is left unfinished."""
        plan, sums = self._plan, self._scratch[0]
        weighting, out = (plan.weights, plan.symmetric), np.empty(band.most_cells + 1, SUMMED)
        tokens = np.diff(chunk.starts[band.start : band.stop + 1])
        is_long = tokens > max(plan.words, _FEWEST_LONG_ROW_PAIRS) // plan.pairs_per_token
        first, size = band.start, 0
        for row in [*(band.start + np.flatnonzero(is_long)).tolist(), band.stop]:
            short_rows = band._replace(start=first, stop=row)
            size += cooccurrence.count_rows(chunk, short_rows, *weighting, self._scratch, out[size:])
            if row < band.stop:
                step = max(_STEPS_BETWEEN_STOPS // plan.pairs_per_token, 1)
                for start, stop in _stretches(
                    int(chunk.starts[row]), int(chunk.starts[row + 1]), step, stopping
                ):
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


def as_records(plan: CountingPlan, summed: Summed) -> Cooccurrences:
    """Turn a band's final sums into the file's records, in place."""
    records = summed.view(RECORD)
    cooccurrence.scale_values(summed, float(plan.scale), records)
    return records


@dataclass(frozen=True)
class CooccurJob:
    corpus: Corpus
    vocabulary: Vocabulary
    text: TextOptions
    options: CooccurOptions
    output: PathLike


class CellCount(NamedTuple):
    tokens: int
    cells: int


def write_cooccurrences(job: CooccurJob, run: RunOptions) -> CellCount:
    with read_token_ids(job.corpus, job.vocabulary, job.text, VocabOptions(), run) as ids:
        ids.require_pairs()
        with create_cooccurrences(job.output, job.vocabulary, job.options, job.text.settings()) as writer:
            for band in count_cooccurrences(ids.store, ids.occurrences, job.options, run, writer.encode):
                writer.write(band)
    return CellCount(ids.tokens, writer.records)


def count_cooccurrences(
    store: IdStore,
    occurrences: Int64s,
    options: CooccurOptions,
    run: RunOptions,
    finish: Callable[[Cooccurrences], Result],
) -> Iterator[Result]:
    """Count a stream of ids. Pass the sorted records, in bands, through `finish` on the threads."""
    plan, length = plan_counting(occurrences, options), store.size // ID_BYTES
    threads, chunk_length = share_memory(parse_size(options.memory), length, plan, thread_count(run.threads))
    summer = RowSummer(plan)

    def each_band(label: str, work: Callable[[int, threading.Event], Summed]) -> Iterator[Result]:
        stopping = threading.Event()

        def task(index: int) -> Result:
            return finish(as_records(plan, work(index, stopping)))

        with progress(label, len(plan.bands), "bands") as advance:
            for result in ordered_map(task, range(len(plan.bands)), threads, stopping):
                advance(1)
                yield result

    if length <= chunk_length:
        chunk = load_chunk(plan, store, 0, length, threads)
        yield from each_band("counting", lambda at, stopping: summer.count(chunk, plan.bands[at], stopping))
        return

    chunks = -(-length // chunk_length)
    log.info(f"counting in {chunks:,} parts, to keep to --memory {options.memory}")
    with Scratch(run.temp_dir, in_memory=0) as spilled:

        def spill(part: int) -> Int64s:
            """Where each band's run lies in `spilled`, and its number of cells."""
            chunk = load_chunk(plan, store, length * part // chunks, length * (part + 1) // chunks, threads)
            stopping = threading.Event()

            def task(band: Band) -> tuple[int, int]:
                cells = summer.count(chunk, band, stopping)
                return spilled.write(cells.view(np.uint8)), len(cells)

            places = []
            for place in ordered_map(task, plan.bands, threads, stopping):
                advance(1)
                places.append(place)
            return np.array(places, np.int64)

        def runs(index: int) -> Iterator[Summed]:
            for offset, size in places[:, index].tolist():
                cells = np.empty(size, SUMMED)
                spilled.read_into(cells.view(np.uint8), offset)
                yield cells

        with progress("counting", chunks * len(plan.bands), "bands") as advance:
            places = np.array([spill(part) for part in range(chunks)])
        yield from each_band("merging", lambda at, _: summer.merge(runs(at), plan.bands[at]))
