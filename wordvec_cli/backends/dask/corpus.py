"""Workers read a corpus in shards of whole lines, and count them. Only the vocabulary comes to the client."""

import codecs
import dataclasses
import itertools
import math
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

from wordvec_cli.backends.dask.cluster import (
    Cluster,
    Future,
    JoinedFiles,
    TaskContext,
    new_file,
    noting_warnings,
    remove,
)
from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.messages import OptionError, WordvecError, log, progress
from wordvec_cli.core.options.corpus import RunOptions, TextOptions, VocabOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.streams import open_input, reporting
from wordvec_cli.streams.inputs import count_byte
from wordvec_cli.text.blocks import BLOCK_BYTES, Block, cut_blocks
from wordvec_cli.text.reading import Reader, RowCounts, Source, file_sources, report_rows
from wordvec_cli.text.scanning import WordCounter, check_reading, scan_blocks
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


@dataclass(frozen=True)
class Part:
    """The lines of a file that begin in the bytes from `start` to `stop`."""

    path: str
    label: str
    start: int
    stop: int
    relative_path: str = ""


Shard = list[Part]


def cut_shards(
    labels: Sequence[str],
    files: Sequence[tuple[str, int]],
    workers: int,
    relative_paths: Mapping[str, str] | None = None,
) -> list[Shard]:
    """Cut the files into shards of equal size, the same number for each worker."""
    total = sum(size for _, size in files)
    count = workers * max(math.ceil(total / workers / _MOST_SHARD_BYTES), 1)
    step, before = max(math.ceil(total / count), 1), 0
    shards: list[Shard] = [[] for _ in range(count)]
    for label, (path, size) in zip(labels, files, strict=True):
        edges = [0, *range(step - before % step, size, step), size] if size else []
        for start, stop in itertools.pairwise(edges):
            part = Part(path, label, start, stop, (relative_paths or {}).get(label, ""))
            shards[(before + start) // step].append(part)
        before += size
    return shards


def read_shard(
    shard: Shard,
    text: TextOptions,
    use: Callable[[Iterator[Block]], Result],
    reader: Reader | None = None,
    label: str = "",
) -> Result:
    """Pass the shard's blocks to `use`. After an error it runs again, counting lines for the message."""
    reader = reader or Reader(text)
    if text.field:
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
                first_line = last.first_line + last.data.count(b"\n")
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


class Stream(NamedTuple):
    """The file of a shard's ids. It ends on a line end, so such files can be joined."""

    path: str
    size: int


class Job(NamedTuple):
    """How to read the corpus `label`."""

    label: str
    text: TextOptions
    temp_dir: str | None


class Summary(NamedTuple):
    """What the client needs to know of a tokenised shard."""

    stream: Stream | None
    tokens: int
    swaps: Counter[str]
    warnings: list[str]
    rows: RowCounts


class Scanned(NamedTuple):
    """A tokenised shard, which stays on the workers. Its words' ids may differ between attempts."""

    words: WordTable
    summary: Summary


def count_lines(task: TaskContext, shard: Shard, text: TextOptions) -> int:
    return read_shard(
        shard, text, lambda blocks: sum(count_byte(one.data, "\n") for one in task.watch(blocks))
    )


def scan_shard(
    task: TaskContext,
    shard: Shard,
    lines_before: int,
    job: Job,
    known: list[str] | None,
    folder: str | None,
) -> Scanned:
    """Count all words, or only the `known` ones. With a folder, write the ids there."""
    text = job.text
    reader = Reader(text, RunOptions(threads=task.threads, temp_dir=job.temp_dir))

    def scan(blocks: Iterator[Block]) -> Scanned:
        counter, stream = WordCounter(known), None
        work = counter.count if folder is None else counter.encode
        with noting_warnings() as warnings:
            pieces = scan_blocks(task.watch(blocks), text, task.threads, work, lines_before=lines_before)
            if folder is None:
                deque(pieces, maxlen=0)
            else:
                stream = _write_stream(pieces, folder)
        return Scanned(counter.table, Summary(stream, counter.tokens, counter.swaps, warnings, reader.counts))

    return read_shard(shard, text, scan, reader, job.label)


def _write_stream(pieces: Iterator[Int32s], folder: str) -> Stream:
    with new_file(folder) as file:
        append_ids(file, pieces)
        return Stream(file.name, file.tell())


def summarise(_: TaskContext, scanned: Scanned) -> Summary:
    return scanned.summary


def merge_words(_: TaskContext, parts: list[Scanned]) -> Scanned:
    table = WordTable(max(len(part.words) for part in parts) * 2)
    for part in parts:
        table.merge(part.words)
    return Scanned(table, Summary(None, 0, Counter(), [], RowCounts()))


def choose_words(_: TaskContext, merged: Scanned, limits: VocabOptions, label: str) -> tuple[Vocabulary, int]:
    return merged.words.most_frequent(limits, label)[0], merged.words.distinct


def count_known(_: TaskContext, merged: Scanned) -> Int64s:
    return merged.words.counts


def renumber_shard(task: TaskContext, scanned: Scanned, words: list[str], folder: str) -> Stream:
    assert scanned.summary.stream
    table = WordTable(len(words))
    table.add_words(words)
    new_ids = table.merge(scanned.words)
    new_ids[new_ids >= len(words)] = UNKNOWN
    first = JoinedFiles([scanned.summary.stream])
    return _write_stream(renumbered(first, np.append(new_ids, np.int32(LINE_END)), task.threads), folder)


def digest_ids(_: TaskContext, ids: TokenIds) -> str:
    return ids.digest()


def _with_lists_read(text: TextOptions) -> TextOptions:
    """The options with their lists in place of paths, so that the workers need not see those files."""
    text = with_pairs_read(text, bool(text.field))
    if is_compiled(text.user_dict):
        return dataclasses.replace(text, user_dict=os.path.abspath(str(text.user_dict)))
    return dataclasses.replace(text, user_dict=dictionary_words(text.user_dict)) if text.user_dict else text


class Reading:
    """Reads a corpus once, on the workers."""

    def __init__(self, cluster: Cluster, sources: Sources, text: TextOptions, run: RunOptions) -> None:
        if not sources.is_all_paths:
            raise OptionError(
                f"{sources.label}: a cluster's workers read only files, by their paths; "
                "save it as a file that they all see, or leave out the scheduler"
            )
        self._cluster, self._sources, self._label = cluster, sources, sources.label
        self._text = _with_lists_read(text.resolved())
        self._job = Job(sources.label, self._text, os.path.abspath(run.temp_dir) if run.temp_dir else None)
        files = cluster.shared_inputs(sources.files)
        self._shards = cut_shards(sources.files, files, len(cluster.workers()), sources.relative_paths)
        if text.group_by is not None:  # A group's rows may lie in any of the files.
            self._shards = [[part for shard in self._shards for part in shard]]

    def _scan(self, known: Future | None, folder: str | None) -> tuple[list[Future], list[Future]]:
        """Start a `scan_shard` for each shard. Return the futures of those, and of their summaries."""
        cluster, lines_before = self._cluster, [0] * len(self._shards)
        if self._text.swap is not None:  # It needs the lines' numbers, which take one more reading.
            counts = cluster.spread(count_lines, [(shard, self._text) for shard in self._shards[:-1]])
            lines_before[1:] = itertools.accumulate(cluster.results(counts))
        placed = zip(self._shards, lines_before, strict=True)
        scans = cluster.spread(scan_shard, [(*place, self._job, known, folder) for place in placed])
        return scans, cluster.spread(summarise, [(scan,) for scan in scans])

    def _merged(self, parts: list[Future]) -> Future:
        while len(parts) > 1:
            batches = range(0, len(parts), _MERGED_AT_ONCE)
            parts = [
                self._cluster.submit(None, merge_words, parts[at : at + _MERGED_AT_ONCE]) for at in batches
            ]
        return parts[0]

    def _follow(self, summaries: list[Future]) -> tuple[list[Stream], int]:
        """Wait for the shards in order, and repeat their warnings. Return the streams and tokens."""
        sizes = [sum(part.stop - part.start for part in shard) for shard in self._shards]
        done: list[Summary] = []
        causes: set[str] = set()
        with progress("reading", sum(sizes), "bytes") as advance:
            for size, summary in zip(sizes, self._cluster.results(summaries), strict=True):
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
        return [summary.stream for summary in done if summary.stream], tokens

    def count_words(self, limits: VocabOptions) -> tuple[Vocabulary, int, int]:
        """The vocabulary, and the numbers of tokens and of distinct words."""
        scans, summaries = self._scan(None, None)
        chosen = self._choose(scans, limits)
        del scans  # so that each shard's words go once they are merged
        _, tokens = self._follow(summaries)
        vocabulary, distinct = self._cluster.result(chosen)
        return vocabulary, tokens, distinct

    def _choose(self, scans: list[Future], limits: VocabOptions) -> Future:
        return self._cluster.submit(None, choose_words, self._merged(scans), limits, self._label)

    def token_ids(self, vocabulary: Vocabulary | None, limits: VocabOptions, folder: str) -> TokenIds:
        """As `read_token_ids`, with the ids in the shared folder."""
        cluster = self._cluster
        if vocabulary is not None:
            scans, summaries = self._scan(cluster.share(vocabulary.words), folder)
            counted = cluster.submit(None, count_known, self._merged(scans))
            del scans
            streams, _ = self._follow(summaries)
            return known_token_ids(vocabulary, JoinedFiles(streams), cluster.result(counted), self._label)
        scans, summaries = self._scan(None, folder)
        chosen = self._choose(scans, limits)
        first_streams, _ = self._follow(summaries)
        found: Vocabulary = cluster.result(chosen)[0]
        words = cluster.share(found.words)
        renumbering = cluster.spread(renumber_shard, [(scan, words, folder) for scan in scans])
        streams = list(cluster.results(renumbering))
        remove([stream.path for stream in first_streams])
        return TokenIds(found, JoinedFiles(streams), found.counts, self._label)
