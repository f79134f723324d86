"""Workers tokenise and count the shards of a corpus. Only the vocabulary comes to the client."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordvec_cli.backends.dask.cluster import Cluster, Future
from wordvec_cli.backends.dask.shards import Shard, cut_shards, read_shard
from wordvec_cli.backends.dask.shared import JoinedFiles, new_file, remove
from wordvec_cli.backends.dask.tasks import TaskContext, noting_warnings
from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.report import log, progress
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.text.scanning import WordCounter, scan_blocks
from wordvec_cli.text.sources import Block, Sources
from wordvec_cli.text.token_ids import TokenIds, append_ids, check_agreement, renumbered
from wordvec_cli.text.word_table import WordTable

_MERGED_AT_ONCE = 8


class Stream(NamedTuple):
    """A shard's ids. It ends on a line end, so shards join as they are."""

    path: str
    size: int


class Scanned(NamedTuple):
    """A shard's words stay with the workers. Their order, and so `stream`, may differ between attempts."""

    words: WordTable
    stream: Stream | None
    tokens: int
    warnings: list[str]


def scan_shard(
    task: TaskContext, shard: Shard, text: TextOptions, known: list[str] | None, folder: str | None
) -> Scanned:
    """Count all words, or only the `known` ones. With a folder, write the ids there."""

    def watched(blocks: Iterator[Block]) -> Iterator[Block]:
        for block in blocks:
            task.stop_if_abandoned()
            yield block

    def scan(blocks: Iterator[Block]) -> Scanned:
        counter, stream = WordCounter(known), None
        with noting_warnings() as warnings:
            if folder is None:
                for _ in scan_blocks(watched(blocks), text, task.threads, counter.count):
                    pass
            else:
                stream = _write_stream(
                    scan_blocks(watched(blocks), text, task.threads, counter.encode), folder
                )
        return Scanned(counter.table, stream, counter.tokens, warnings)

    return read_shard(shard, text, scan)


def _write_stream(pieces: Iterator[Int32s], folder: str) -> Stream:
    with new_file(folder) as file:
        append_ids(file, pieces)
        return Stream(file.name, file.tell())


def summarise(_: TaskContext, scanned: Scanned) -> tuple[Stream | None, int, list[str]]:
    return scanned[1:]


def merge_words(_: TaskContext, parts: list[Scanned]) -> Scanned:
    table = WordTable(max(len(part.words) for part in parts) * 2)
    for part in parts:
        table.merge(part.words)
    return Scanned(table, None, sum(part.tokens for part in parts), [])


def choose_words(_: TaskContext, merged: Scanned, limits: VocabOptions, label: str) -> tuple[Vocabulary, int]:
    return merged.words.most_frequent(limits, label)[0], len(merged.words)


def count_known(_: TaskContext, merged: Scanned) -> Int64s:
    return merged.words.counts


def renumber_shard(task: TaskContext, scanned: Scanned, words: list[str], folder: str) -> Stream:
    assert scanned.stream
    table = WordTable(len(words))
    table.add_words(words)
    new_ids = table.merge(scanned.words)
    new_ids[new_ids >= len(words)] = UNKNOWN
    first = JoinedFiles([scanned.stream])
    return _write_stream(renumbered(first, np.append(new_ids, np.int32(LINE_END)), task.threads), folder)


def digest_ids(_: TaskContext, ids: TokenIds) -> str:
    return ids.digest()


class Reading:
    """One pass over a corpus."""

    def __init__(self, cluster: Cluster, sources: Sources, text: TextOptions) -> None:
        self._cluster, self._text, self._label = cluster, text, sources.label
        self._shards = cut_shards(sources.files, cluster.shared_inputs(sources.files), len(cluster.workers()))

    def _scan(self, known: Future | None, folder: str | None) -> list[Future]:
        return self._cluster.spread(
            scan_shard, [(shard, self._text, known, folder) for shard in self._shards]
        )

    def _summaries(self, scans: list[Future]) -> list[Future]:
        return self._cluster.spread(summarise, [(scan,) for scan in scans])

    def _merged(self, parts: list[Future]) -> Future:
        while len(parts) > 1:
            batches = range(0, len(parts), _MERGED_AT_ONCE)
            parts = [
                self._cluster.submit(None, merge_words, parts[at : at + _MERGED_AT_ONCE]) for at in batches
            ]
        return parts[0]

    def _follow(self, summaries: list[Future]) -> tuple[list[Stream], int]:
        """Wait for the shards in order, and repeat their first warning. Return the streams and tokens."""
        sizes = [sum(part.stop - part.start for part in shard) for shard in self._shards]
        streams, total, may_warn = [], 0, True
        with progress("reading", sum(sizes), "bytes") as advance:
            for size, (stream, tokens, warnings) in zip(sizes, self._cluster.results(summaries), strict=True):
                if warnings and may_warn:
                    log.warning(warnings[0])
                    may_warn = False
                streams.append(stream)
                total += tokens
                advance(size)
        if not total:
            raise WordvecError(f"{self._label}: has no tokens; give a corpus of text")
        return streams, total

    def count_words(self, limits: VocabOptions) -> tuple[Vocabulary, int, int]:
        """The vocabulary, and the numbers of tokens and of distinct words."""
        scans = self._scan(None, None)
        summaries, chosen = self._summaries(scans), self._choose(scans, limits)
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
            scans = self._scan(cluster.share(vocabulary.words), folder)
            summaries, counted = (
                self._summaries(scans),
                cluster.submit(None, count_known, self._merged(scans)),
            )
            del scans
            streams, _ = self._follow(summaries)
            occurrences = cluster.result(counted)
            check_agreement(vocabulary, occurrences, self._label)
            return TokenIds(vocabulary, JoinedFiles(streams), occurrences, self._label)
        scans = self._scan(None, folder)
        summaries, chosen = self._summaries(scans), self._choose(scans, limits)
        first_streams, _ = self._follow(summaries)
        found: Vocabulary = cluster.result(chosen)[0]
        words = cluster.share(found.words)
        streams = list(
            cluster.results(cluster.spread(renumber_shard, [(scan, words, folder) for scan in scans]))
        )
        remove([stream.path for stream in first_streams])
        return TokenIds(found, JoinedFiles(streams), found.counts, self._label)
