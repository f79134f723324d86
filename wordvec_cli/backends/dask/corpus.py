"""Workers read a corpus in shards of whole lines, and count them. Only the vocabulary comes to the client."""

import codecs
import dataclasses
import itertools
import math
import operator
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

from wordvec_cli.backends.dask.cluster import Cluster, Future, noting_warnings, task_threads, watch
from wordvec_cli.backends.dask.files import JoinedFiles, new_file, remove
from wordvec_cli.core.arrays import Int32s, slices
from wordvec_cli.core.messages import OptionError, WordvecError, log, progress
from wordvec_cli.core.options.corpus import RunOptions, TextOptions, VocabOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.streams import open_input, reporting
from wordvec_cli.streams.inputs import count_byte
from wordvec_cli.text.blocks import BLOCK_BYTES, Block, cut_blocks
from wordvec_cli.text.reading import Reader, RowCounts, Source, file_sources, report_rows
from wordvec_cli.text.scanning import WordCount, WordCounter, check_reading, scan_blocks
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.swapping import with_pairs_read
from wordvec_cli.text.tables import table_kind
from wordvec_cli.text.token_ids import TokenIds, append_ids, known_token_ids, renumbered
from wordvec_cli.text.user_dictionary import dictionary_words, is_compiled
from wordvec_cli.text.word_table import WordTable

Result = TypeVar("Result")

# A dead worker loses this much reading, at most.
_MOST_SHARD_BYTES = 256 << 20
# In these, the byte 0x0A always ends a line, and no state carries over it. Other files are read whole.
_CUTTABLE = ("utf-8", "ascii", "iso8859-", "cp125", "cp932", "shift_jis")

_MERGED_AT_ONCE = 8


class Part(NamedTuple):
    """The lines of a file that begin in the bytes from `start` to `stop`."""

    path: str
    label: str
    start: int
    stop: int
    relative_path: str


Shard = list[Part]
Job = tuple[str, TextOptions, str | None]  # the corpus's name, how to read it, and --temp-dir
IdFile = tuple[str, int]  # the path and size of a shard's ids, which end on a line end and so can be joined


def cut_shards(sources: Sources, files: Sequence[tuple[str, int]], workers: int) -> list[Shard]:
    """Cut the files into shards of equal size, the same number for each worker."""
    total = sum(size for _, size in files)
    count = workers * max(math.ceil(total / workers / _MOST_SHARD_BYTES), 1)
    step, before = max(math.ceil(total / count), 1), 0
    shards: list[Shard] = [[] for _ in range(count)]
    for label, (path, size) in zip(sources.files, files, strict=True):
        edges = [0, *range(step - before % step, size, step), size] if size else []
        for start, stop in itertools.pairwise(edges):
            part = Part(path, label, start, stop, sources.relative_paths.get(label, ""))
            shards[(before + start) // step].append(part)
        before += size
    return shards


def read_shard(
    shard: Shard, reader: Reader, use: Callable[[Iterator[Block]], Result], label: str = ""
) -> Result:
    """Pass the shard's blocks to `use`. After an error it runs again, counting lines for the message."""
    if (text := reader.text).field:
        return use(reader.blocks((source for part in shard for source in _whole_file(part, text)), label))

    def blocks(numbered: bool) -> Iterator[Block]:
        for part in shard:
            if _is_cuttable(part, text):
                yield from _blocks(part, text, numbered)
            else:
                yield from reader.blocks(_whole_file(part, text), label)

    try:
        return use(blocks(numbered=False))
    except WordvecError:
        return use(blocks(numbered=True))


def _is_cuttable(part: Part, text: TextOptions) -> bool:
    with open_input(part.path, archives=True) as stream:
        stream.label = part.label
        is_plain = stream.plain_size is not None and not stream.archive and not table_kind(stream, text)
    return is_plain and codecs.lookup(text.encoding).name.startswith(_CUTTABLE)


def _whole_file(part: Part, text: TextOptions) -> Iterator[Source]:
    """Yield the sources of an unsplittable file for its first part, and nothing for its other parts."""
    if part.start == 0:
        with open_input(part.path, archives=True) as stream:
            stream.label = part.label
            yield from file_sources(stream, text, part.relative_path)


def _blocks(part: Part, text: TextOptions, numbered: bool) -> Iterator[Block]:
    with reporting(part.label, "read"), open(part.path, "rb") as file:
        start = _line_start(file, part.start, part.stop)
        if start >= part.stop:
            return
        stop, first_line = _line_start(file, part.stop, math.inf), 1
        if numbered:
            for last in deque(cut_blocks(_chunks(file, 0, start), part.label, text), maxlen=1):
                first_line = last.first_line + count_byte(last.data, "\n")
        yield from cut_blocks(_chunks(file, start, stop), part.label, text, first_line)


def _line_start(file: BinaryIO, offset: int, limit: float) -> int:
    """Where the first line from `offset` on begins. The search gives up at `limit`."""
    if offset == 0:
        return 0
    file.seek(offset - 1)
    while file.tell() < limit and (piece := file.readline(BLOCK_BYTES)) and not piece.endswith(b"\n"):
        pass
    return file.tell()


def _chunks(file: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    file.seek(start)
    for at in range(start, stop, BLOCK_BYTES):
        yield file.read(min(BLOCK_BYTES, stop - at))


class Summary(NamedTuple):
    """What the client needs to know of a tokenised shard."""

    ids: IdFile | None
    tokens: int
    swaps: Counter[str]
    warnings: list[str]
    rows: RowCounts


# A shard's words and its summary. The words stay on the workers, and their ids may differ between attempts.
Scanned = tuple[WordTable, Summary]


def count_lines(shard: Shard, text: TextOptions) -> int:
    reader = Reader(text)
    return read_shard(shard, reader, lambda blocks: sum(count_byte(one.data, "\n") for one in watch(blocks)))


def scan_shard(
    shard: Shard, lines_before: int, job: Job, known: list[str] | None, folder: str | None
) -> Scanned:
    """Count all words, or only the `known` ones if any are given. With a `folder`, write the ids there."""
    label, text, temp_dir = job
    reader = Reader(text, RunOptions(threads=task_threads(), temp_dir=temp_dir))

    def scan(blocks: Iterator[Block]) -> Scanned:
        counter, ids = WordCounter(known), None
        work = counter.count if folder is None else counter.encode
        with noting_warnings() as warnings:
            pieces = scan_blocks(watch(blocks), text, task_threads(), work, lines_before=lines_before)
            if folder is None:
                deque(pieces, maxlen=0)
            else:
                ids = _write_ids(pieces, folder)
        return counter.table, Summary(ids, counter.tokens, counter.swaps, warnings, reader.counts)

    return read_shard(shard, reader, scan, label)


def _write_ids(pieces: Iterator[Int32s], folder: str) -> IdFile:
    with new_file(folder) as file:
        append_ids(file, pieces)
        return file.name, file.tell()


def merge_words(tables: list[WordTable]) -> WordTable:
    merged = WordTable(max(map(len, tables)) * 2)
    for table in tables:
        merged.merge(table)
    return merged


def choose_words(merged: WordTable, limits: VocabOptions, label: str) -> tuple[Vocabulary, int]:
    return merged.most_frequent(limits, label)[0], merged.distinct


def renumber_shard(scanned: Scanned, words: list[str], folder: str) -> IdFile:
    (own_words, summary), table = scanned, WordTable(len(words))
    assert summary.ids
    table.add_words(words)
    new_ids = np.append(table.merge(own_words), np.int32(LINE_END))
    new_ids[new_ids >= len(words)] = UNKNOWN
    return _write_ids(renumbered(JoinedFiles([summary.ids]), new_ids, task_threads()), folder)


class Reading:
    """Reads a corpus once, on the workers."""

    def __init__(self, cluster: Cluster, sources: Sources) -> None:
        text, run = sources.text, sources.run
        if not sources.is_all_paths:
            raise OptionError(
                f"{sources.label}: a cluster's workers read only files, by their paths; "
                "save it as a file that they all see, or leave out the scheduler"
            )
        self._cluster, self._sources, self._label = cluster, sources, sources.label
        self._temp_dir = os.path.abspath(run.temp_dir) if run.temp_dir else None
        # Lists take the place of their paths, so that the workers need not see those files.
        self._text = with_pairs_read(text.resolved(), bool(text.field))
        if source := text.user_dict:
            words = os.path.abspath(str(source)) if is_compiled(source) else dictionary_words(source)
            self._text = dataclasses.replace(self._text, user_dict=words)
        files = cluster.shared_inputs(sources.files)
        self._shards = cut_shards(sources, files, len(cluster.workers()))
        if text.group_by is not None:  # A group's rows may lie in any of the files.
            self._shards = [[part for shard in self._shards for part in shard]]

    def _scan(self, known: Future | None, folder: str | None) -> list[Future]:
        """Have the workers count the corpus's words. Return a future of each shard's words and summary."""
        cluster, lines_before = self._cluster, [0] * len(self._shards)
        if self._text.swap is not None:  # It needs the lines' numbers, which take one more reading.
            counts = cluster.spread(count_lines, [(shard, self._text) for shard in self._shards[:-1]])
            lines_before[1:] = itertools.accumulate(cluster.results(counts))
        job, placed = (self._label, self._text, self._temp_dir), zip(self._shards, lines_before, strict=True)
        return cluster.spread(scan_shard, [(*place, job, known, folder) for place in placed])

    def _count(self, scans: list[Future], use: Callable[..., Result]) -> tuple[Result, list[IdFile], int]:
        """Merge the shards' words, and warn. Return `use(merged)`, the id files and the token count."""
        cluster = self._cluster
        tables, summaries = (cluster.spread(operator.getitem, [(one, at) for one in scans]) for at in (0, 1))
        del scans  # Unless the caller keeps them, each shard's words go once they are merged.
        while (count := len(tables)) > 1:
            tables = [cluster.submit(None, merge_words, tables[at]) for at in slices(count, _MERGED_AT_ONCE)]
        chosen = cluster.submit(None, use, tables[0])
        sizes = [sum(part.stop - part.start for part in shard) for shard in self._shards]
        done, causes = list[Summary](), set[str]()
        with progress("reading", sum(sizes), "bytes") as advance:
            for size, summary in zip(sizes, cluster.results(summaries), strict=True):
                for warning in summary.warnings:
                    if (cause := warning.partition(": ")[2]) not in causes:  # Each is said of one file only.
                        log.warning(warning)
                    causes.add(cause)
                done.append(summary)
                advance(size)
        self._sources.refuse_shrunk(self._sources.files)
        report_rows(self._label, self._text, [summary.rows for summary in done])
        tokens = sum(summary.tokens for summary in done)
        check_reading(self._label, self._text, tokens > 0, sum((one.swaps for one in done), Counter()))
        return cluster.result(chosen), [summary.ids for summary in done if summary.ids], tokens

    def count_words(self, limits: VocabOptions) -> WordCount:
        choose = partial(choose_words, limits=limits, label=self._label)
        (vocabulary, distinct), _, tokens = self._count(self._scan(None, None), choose)
        return vocabulary, tokens, distinct

    def token_ids(self, vocabulary: Vocabulary | None, limits: VocabOptions, folder: str) -> TokenIds:
        """As `read_token_ids`, with the ids in the shared folder."""
        cluster = self._cluster
        if vocabulary is not None:
            known = cluster.share(vocabulary.words)
            counts, files, _ = self._count(self._scan(known, folder), operator.attrgetter("counts"))
            return known_token_ids(vocabulary, JoinedFiles(files), counts, self._label)
        scans, choose = self._scan(None, folder), partial(choose_words, limits=limits, label=self._label)
        (found, _), first_files, _ = self._count(scans, choose)
        words = cluster.share(found.words)
        files = list(cluster.results(cluster.spread(renumber_shard, [(one, words, folder) for one in scans])))
        remove([path for path, _ in first_files])
        return TokenIds(found, JoinedFiles(files), found.counts, self._label)
