"""Workers count co-occurrences into the shared folder, and one of them writes the output."""

import itertools
import math
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from wordvec_cli.backends.dask.cluster import (
    Cluster,
    JoinedFiles,
    TaskContext,
    even_ranges,
    fill,
    remove,
    write_arrays,
)
from wordvec_cli.core.arrays import RECORD, AnyArray, Int64s
from wordvec_cli.core.options.base import parse_size
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.count.cooccurrences import (
    BAND_CELLS,
    CooccurJob,
    CountingPlan,
    RowSummer,
    as_records,
    load_chunk,
    plan_counting,
    share_memory,
)
from wordvec_cli.formats.cooccurrences import create_cooccurrences
from wordvec_cli.kernels.text.cooccurrence import SUMMED, Summed
from wordvec_cli.streams import meta_path, open_input, output_name, replacing, reporting
from wordvec_cli.text.token_ids import ID_BYTES, IdStore, TokenIds

_MERGES_PER_WORKER = 4
_OFFSET_BYTES = 8


@dataclass(frozen=True)
class Counting:
    plan: CountingPlan
    ids: IdStore
    memory: int
    folder: str

    def split_memory(self, threads: int) -> tuple[int, int]:
        """The threads that fit a worker's budget, and the ids that it may invert at once."""
        return share_memory(self.memory, self.ids.size // ID_BYTES, self.plan, threads)

    def write_bands(
        self, task: TaskContext, bands: range, work: Callable[[int], AnyArray]
    ) -> tuple[str, Int64s]:
        """Write `work(band)` for each band, as `write_arrays` does."""
        return write_arrays(
            self.folder, task.watch(ordered_map(work, bands, self.split_memory(task.threads)[0]))
        )


def count_bands(task: TaskContext, counting: Counting, bands: range) -> tuple[str, int]:
    """Write the records of some bands, from a corpus that fits in memory."""
    plan, summer = counting.plan, RowSummer(counting.plan)
    chunk = load_chunk(plan, counting.ids, 0, counting.ids.size // ID_BYTES, task.threads)
    path, starts = counting.write_bands(
        task, bands, lambda band: as_records(plan, summer.count(chunk, plan.bands[band]))
    )
    return path, int(starts[-1])


def count_chunk(task: TaskContext, counting: Counting, ids: range) -> tuple[str, str]:
    """Count one chunk of the corpus. Return the paths of its sorted runs and their index."""
    plan, summer = counting.plan, RowSummer(counting.plan)
    chunk = load_chunk(plan, counting.ids, ids.start, ids.stop, task.threads)
    path, starts = counting.write_bands(
        task, range(len(plan.bands)), lambda band: summer.count(chunk, plan.bands[band])
    )
    return path, write_arrays(counting.folder, [starts])[0]


def merge_bands(
    task: TaskContext, counting: Counting, bands: range, chunks: list[tuple[str, str]]
) -> tuple[str, int]:
    """Write the records of some bands, from their runs."""
    plan, summer = counting.plan, RowSummer(counting.plan)
    edges = [
        fill(np.empty(len(bands) + 1, np.int64), index, bands.start * _OFFSET_BYTES) for _, index in chunks
    ]

    def runs(at: int) -> Iterator[Summed]:
        for (path, _), starts in zip(chunks, edges, strict=True):
            yield fill(np.empty(starts[at + 1] - starts[at], np.uint8), path, starts[at]).view(SUMMED)

    path, starts = counting.write_bands(
        task, bands, lambda band: as_records(plan, summer.merge(runs(band - bands.start), plan.bands[band]))
    )
    return path, int(starts[-1])


def write_output(task: TaskContext, job: CooccurJob, records: JoinedFiles, folder: str) -> str:
    """Write the whole file and its metadata file in `folder`, under a name with the output's suffixes."""
    name = os.urandom(8).hex() + "".join(PurePath(job.output).suffixes[-2:])
    path, step = os.path.join(folder, name), BAND_CELLS * RECORD.itemsize
    with create_cooccurrences(path, job.vocabulary, job.options, job.text.settings()) as writer:

        def encode(offset: int) -> tuple[int, memoryview]:
            piece = np.empty(step, np.uint8)
            return writer.encode(piece[: records.read_into(piece, offset)].view(RECORD))

        for encoded in task.watch(ordered_map(encode, range(0, records.size, step), task.threads)):
            writer.write(encoded)
    return path


def count_records(cluster: Cluster, folder: str, job: CooccurJob, ids: TokenIds) -> JoinedFiles:
    """Count co-occurrences on the workers, and return the sorted records, which lie in the shared folder."""
    plan, threads = plan_counting(ids.occurrences, job.options), cluster.threads()
    counting = Counting(plan, ids.store, parse_size(job.options.memory), folder)
    shared, workers = cluster.share(counting), len(threads)
    chunks = math.ceil(ids.length / min(counting.split_memory(count)[1] for count in threads.values()))

    def run(label: str, task: Callable[..., Any], shares: list[range], *more: object) -> list[Any]:
        return cluster.map(label, task, [(shared, share, *more) for share in shares])

    if chunks == 1:
        return JoinedFiles(run("counting", count_bands, even_ranges(len(plan.bands), workers)))
    runs = run("counting", count_chunk, even_ranges(ids.length, workers * math.ceil(chunks / workers)))
    merged = run("merging", merge_bands, even_ranges(len(plan.bands), _MERGES_PER_WORKER * workers), runs)
    remove(list(itertools.chain.from_iterable(runs)))
    return JoinedFiles(merged)


def publish(cluster: Cluster, beside_output: str, job: CooccurJob, records: JoinedFiles) -> None:
    """Have a worker write the output, and rename it here, so that an abandoned run never replaces it."""
    written = cluster.result(cluster.submit(None, write_output, cluster.share(job), records, beside_output))
    with open_input(meta_path(written)) as stream:
        meta = stream.read()
    with replacing(job.output, lambda: meta) as draft, reporting(output_name(job.output), "write"):
        os.replace(written, draft)
