"""Workers count co-occurrences into the shared folder, and one of them writes the output."""

import itertools
import math
import os
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from wordvec_cli.backends.dask.cluster import Cluster, even_ranges, task_threads, watch
from wordvec_cli.backends.dask.files import JoinedFiles, fill, remove, write_arrays
from wordvec_cli.core.arrays import RECORD, AnyArray, Cooccurrences, Int64s
from wordvec_cli.core.options.corpus import CooccurOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.count.cooccurrences import BAND_CELLS, CountingPlan, RowSummer, load_chunk
from wordvec_cli.formats.cooccurrences import CooccurJob, save_cooccurrences
from wordvec_cli.kernels.text.cooccurrence import SUMMED, Summed
from wordvec_cli.streams import PathLike, meta_path, open_input, output_name, replacing, reporting
from wordvec_cli.text.token_ids import ID_BYTES, IdStore, TokenIds

_MERGES_PER_WORKER = 4
_OFFSET_BYTES = 8


class Counting:
    """The tasks that count one corpus's `ids`. Each writes some bands, end to end, to a file in `folder`."""

    def __init__(self, plan: CountingPlan, ids: IdStore, folder: str) -> None:
        self._plan, self._ids, self._length, self._folder = plan, ids, ids.size // ID_BYTES, folder

    def _write(self, bands: range, work: Callable[[int], AnyArray]) -> tuple[str, Int64s]:
        threads, _ = self._plan.share_memory(self._length, task_threads())
        return write_arrays(self._folder, watch(ordered_map(work, bands, threads)))

    def count_bands(self, bands: range) -> tuple[str, Int64s]:
        """Write the records of some bands, from a corpus that fits in memory."""
        plan, summer = self._plan, RowSummer(self._plan)
        chunk = load_chunk(plan, self._ids, 0, self._length, task_threads())
        return self._write(bands, lambda at: plan.as_records(summer.count(chunk, plan.bands[at])))

    def count_chunk(self, ids: range) -> tuple[str, str]:
        """Count one chunk of the corpus. Return the paths of its sorted runs and of their offsets."""
        plan, summer = self._plan, RowSummer(self._plan)
        chunk = load_chunk(plan, self._ids, ids.start, ids.stop, task_threads())
        path, starts = self._write(range(len(plan.bands)), lambda at: summer.count(chunk, plan.bands[at]))
        return path, write_arrays(self._folder, [starts])[0]

    def merge_bands(self, bands: range, chunks: list[tuple[str, str]]) -> tuple[str, Int64s]:
        """Write the records of some bands, from their runs."""
        plan, summer, offset = self._plan, RowSummer(self._plan), bands.start * _OFFSET_BYTES
        edges = [fill(np.empty(len(bands) + 1, np.int64), index, offset) for _, index in chunks]

        def runs(band: int) -> Iterator[Summed]:
            for (path, _), starts in zip(chunks, edges, strict=True):
                start, stop = starts[band - bands.start :][:2]
                yield fill(np.empty(stop - start, np.uint8), path, start).view(SUMMED)

        return self._write(bands, lambda at: plan.as_records(summer.merge(runs(at), plan.bands[at])))


def count_records(cluster: Cluster, folder: str, options: CooccurOptions, ids: TokenIds) -> JoinedFiles:
    """Count co-occurrences on the workers, and return the sorted records, which lie in the shared folder."""
    plan, threads = CountingPlan(ids.occurrences, options), cluster.threads()
    counting, workers = cluster.share(Counting(plan, ids.store, folder)), len(threads)
    chunks = math.ceil(ids.length / min(plan.share_memory(ids.length, one)[1] for one in threads.values()))

    def run(label: str, task: Callable[..., Any], length: int, parts: int, *more: object) -> list[Any]:
        return cluster.map(label, task, [(counting, part, *more) for part in even_ranges(length, parts)])

    if chunks == 1:
        files = run("counting", Counting.count_bands, len(plan.bands), workers)
    else:
        runs = run("counting", Counting.count_chunk, ids.length, workers * math.ceil(chunks / workers))
        files = run("merging", Counting.merge_bands, len(plan.bands), _MERGES_PER_WORKER * workers, runs)
        remove(list(itertools.chain.from_iterable(runs)))
    return JoinedFiles([(path, int(starts[-1])) for path, starts in files])


def write_output(job: CooccurJob, records: JoinedFiles, folder: str, suffixes: str) -> str:
    """Write the whole file and its metadata file under a new name in `folder`, and return its path."""
    path, step = os.path.join(folder, os.urandom(8).hex() + suffixes), BAND_CELLS * RECORD.itemsize

    def read(offset: int) -> Cooccurrences:
        piece = np.empty(step, np.uint8)
        return piece[: records.read_into(piece, offset)].view(RECORD)

    offsets, threads = watch(range(0, records.size, step)), task_threads()
    save_cooccurrences(path, job, lambda encode: ordered_map(lambda at: encode(read(at)), offsets, threads))
    return path


def publish(cluster: Cluster, folder: str, job: CooccurJob, records: JoinedFiles, output: PathLike) -> None:
    """Have a worker write the output, and rename it here, so that an abandoned run never replaces it."""
    suffixes = "".join(PurePath(output).suffixes[-2:])
    written = cluster.call(write_output, cluster.share(job), records, folder, suffixes)
    with open_input(meta_path(written)) as stream:
        meta = stream.read()
    with replacing(output, lambda: meta) as draft, reporting(output_name(output), "write"):
        os.replace(written, draft)
