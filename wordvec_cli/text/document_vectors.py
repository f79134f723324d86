"""A vector for each line or row of a corpus: the mean of its words', weighted by smooth inverse frequency."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int32s, Int64s, row_ranges
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.subwords import Subwords
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.core.weighting import counts_by_rank, smooth_inverse_frequency
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.kernels.text.weighted_sums import Bags, add_bags
from wordvec_cli.kernels.train.ngrams import hash_ngrams
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import Tokens, WordCounter
from wordvec_cli.text.word_table import split_words

_VALUES_AT_ONCE = 1 << 22  # a block of very short lines is summed in pieces
_IN_NO_TOKEN = re.compile("[\0\t\n\v\f\r\ud800-\udfff]")


class Sums(NamedTuple):
    sums: Floats
    totals: Doubles


class SummedBlock(NamedTuple):
    """The rows of `pieces` are the documents that end in `block`. `rest` is what it has of the next one."""

    block: Block
    pieces: Iterator[Sums]
    rest: Sums
    tokens: int
    unknown_tokens: int


class Embedder:
    """Sums the words of blocks. Threads may share one."""

    def __init__(self, vectors: WordVectors) -> None:
        self.name = vectors.name
        self.dim, self._matrix, self._subwords = vectors.dim, _read_only(vectors.matrix), vectors.subwords
        words, rows = vectors.words, np.arange(len(vectors), dtype=np.int32)
        if not all(words) or _IN_NO_TOKEN.search("".join(words)):
            rows = rows[[bool(word) and not _IN_NO_TOKEN.search(word) for word in words]]
            words = [words[row] for row in rows]
        self._counter = WordCounter(words)
        counts = counts_by_rank(len(vectors)) if vectors.counts is None else vectors.counts
        # The counter's two negative ids index these from the end.
        self._rows = np.append(rows, np.array([UNKNOWN, LINE_END], np.int32))
        self._weights = np.append(smooth_inverse_frequency(counts)[rows], np.zeros(2, np.float32))

    def sum_block(self, tokens: Tokens) -> SummedBlock:
        ids = self._counter.count(tokens)
        unknown = np.flatnonzero(ids == UNKNOWN)
        ends = np.flatnonzero(tokens.ids == LINE_END)
        if tokens.block.row_ends is not None:
            ends = ends[tokens.block.row_ends - 1]
        starts = np.concatenate([[0], ends, [len(tokens.ids)]])
        terms = [(Bags(starts, self._rows[ids][tokens.ids], self._weights[ids][tokens.ids]), self._matrix)]
        if self._subwords is not None and len(unknown):
            words = split_words(tokens.spelled)
            composed = _composed([words[at] for at in unknown.tolist()], self._subwords)
            rows, has_vector = np.full(len(ids), UNKNOWN, np.int32), composed.any(axis=1)
            rows[unknown[has_vector]], unknown = np.flatnonzero(has_vector), unknown[~has_vector]
            rarest = np.ones(len(tokens.ids), np.float32)
            terms.append((Bags(starts, rows[tokens.ids], rarest), _read_only(composed)))
        pieces = (_summed(terms, part) for part in row_ranges(len(ends), self.dim, _VALUES_AT_ONCE))
        first = list(islice(pieces, 1))  # on this thread; there is seldom another
        rest, counts = _summed(terms, slice(len(ends), len(ends) + 1)), tokens.counts
        return SummedBlock(
            tokens.block, chain(first, pieces), rest, int(counts.sum()), int(counts[unknown].sum())
        )

    def means(self, blocks: Iterable[SummedBlock]) -> Iterator[Floats]:
        """The documents' vectors, some at a time. One with no known word is zeros."""
        begun, begun_total = np.zeros(self.dim), 0.0
        for summed in blocks:
            for piece in summed.pieces:
                piece.sums[0] += begun
                piece.totals[0] += begun_total
                begun, begun_total = np.zeros(self.dim), 0.0
                if not np.isfinite(piece.sums).all():
                    raise WordvecError(
                        f"{self.name}: values too large to add up, or not finite; rescale them"
                    )
                yield _divided(piece)
            begun, begun_total = begun + summed.rest.sums[0], begun_total + summed.rest.totals[0]


def _read_only(matrix: Floats) -> Floats:
    """As a mapped file's is, so that the kernel is compiled once."""
    view = np.ascontiguousarray(matrix).view()
    view.flags.writeable = False
    return view


def _summed(terms: list[tuple[Bags, Floats]], part: slice) -> Sums:
    count = part.stop - part.start
    result = Sums(np.zeros((count, terms[0][1].shape[1]), np.float32), np.zeros(count))
    for bags, matrix in terms:
        add_bags(bags._replace(starts=bags.starts[part.start : part.stop + 1]), matrix, *result)
    return result


def _composed(words: list[str], subwords: Subwords) -> Floats:
    """As `Subwords.compose`, for many words."""
    marked = [f"<{word}>".encode() for word in words]
    bounds: Int64s = np.cumsum([0, *map(len, marked)])
    starts = np.empty(len(words) + 1, np.int64)
    rows: Int32s = np.empty(len(words) + bounds[-1] * (subwords.longest - subwords.shortest + 1), np.int32)
    table, text = _read_only(subwords.matrix), np.frombuffer(b"".join(marked), np.uint8)
    hash_ngrams(text, bounds, subwords.shortest, subwords.longest, len(table), starts, rows)
    buckets = rows[: starts[-1]] - np.int32(len(words))  # each word's own row, which it lacks, goes negative
    bags = Bags(starts, buckets, np.ones(len(buckets), np.float32))
    return _divided(_summed([(bags, table)], slice(0, len(words))))


def _divided(summed: Sums) -> Floats:
    sums, totals = summed
    sums /= np.where(totals > 0, totals, 1).astype(np.float32)[:, None]
    return sums
