"""Count a corpus's co-occurrences on this machine's threads, within a budget of memory."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.cooccurrences import Cooccurrences
from wordvec_cli.core.options.base import parse_size
from wordvec_cli.core.options.counting import CooccurOptions, VocabOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import ordered_map, thread_count
from wordvec_cli.core.report import log, progress
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.count.bands import RowSummer, as_records, load_chunk, plan_counting, share_memory
from wordvec_cli.formats.cooccurrences import create_cooccurrences
from wordvec_cli.kernels.text.cooccurrence import SUMMED, Band, Summed
from wordvec_cli.streams import PathLike, Scratch
from wordvec_cli.text.sources import Corpus
from wordvec_cli.text.token_ids import ID_BYTES, IdStore, read_token_ids

Result = TypeVar("Result")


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
