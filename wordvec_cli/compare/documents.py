"""Makes the eras' documents fit to be shuffled, for which they must be independent and of like length.

Copies are found by MinHash (Broder, 1997). Documents that are too short, or that continue one another, are
joined into runs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvec_cli.compare.eras import EraText
from wordvec_cli.core.arrays import Flags, Int32s, Int64s, UInt32s

_SHINGLE = 4  # words
_BIN_BITS = 5
_EMPTY = np.uint32(2**32 - 1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_COPY_SHARE = 0.5  # of two documents' shingles (Jaccard); changing one word in twelve leaves as much

_RUNS = 64  # in all eras together. More would cut through too many articles, and fewer would cost power.
_RARE_COUNT = 10
_NEAR_SHARE = 0.05  # of the links, beyond chance, that join neighbours


@dataclass(frozen=True, eq=False)
class Documents:
    """One era's documents: `bounds` has their offsets in `text`, and `kept` is false for each copy."""

    text: EraText
    bounds: Int64s
    kept: Flags

    @property
    def sizes(self) -> Int64s:
        """The tokens in each document that is kept."""
        return np.diff(self.bounds)[self.kept]

    @property
    def copies(self) -> int:
        return int(np.count_nonzero(~self.kept))

    def pieces(self) -> Iterator[tuple[Int32s, Int64s]]:
        """Yield the kept documents' ids a piece at a time, with each id's number among those documents."""
        numbers = np.cumsum(self.kept) - 1
        for ids, documents in self.text.pieces(self.bounds):
            kept = self.kept[documents]
            yield ids[kept], numbers[documents[kept]]

    def counts(self, new_ids: Int32s, size: int) -> Int64s:
        """Count the words under `new_ids`, in which -1 leaves a word out."""
        counts = np.zeros(size + 1, np.int64)
        for ids, _ in self.pieces():
            np.add.at(counts, new_ids[ids], 1)
        return counts[:-1]


def without_copies(text: EraText, bounds: Int64s) -> Documents:
    """Keep each document unless it shares half of its four-word sequences with an earlier one of its era."""
    signatures, is_copy = _signatures(text, bounds), np.zeros(len(bounds) - 1, bool)
    # Each is compared with the first that has the same whole signature, and the first with each part of it.
    for keys in (signatures.sum(axis=1, dtype=np.uint32), *signatures.T):
        candidates = np.flatnonzero(~is_copy & (keys != _EMPTY))
        _, first, which = np.unique(keys[candidates], return_index=True, return_inverse=True)
        is_later = first[which] != np.arange(len(candidates))
        later, earlier = signatures[candidates[is_later]], signatures[candidates[first[which[is_later]]]]
        shared = np.count_nonzero((later == earlier) & (later != _EMPTY), axis=1)
        either = np.count_nonzero(np.minimum(later, earlier) != _EMPTY, axis=1)
        is_copy[candidates[is_later]] = shared >= _COPY_SHARE * np.maximum(either, 1)
    return Documents(text, bounds, ~is_copy)


def _signatures(text: EraText, bounds: Int64s) -> UInt32s:
    """Return each document's least hash of a shingle in each of 32 bins (Li, Owen and Zhang, 2012)."""
    signatures = np.full((len(bounds) - 1) << _BIN_BITS, _EMPTY)
    for ids, documents in text.pieces(bounds, _SHINGLE - 1):
        starts = np.flatnonzero(documents[: 1 - _SHINGLE] == documents[_SHINGLE - 1 :])
        hashes = np.ones(len(starts), np.uint64)
        for offset in range(_SHINGLE):
            hashes = (hashes + ids[starts + offset].astype(np.uint64)) * _MIXER
            hashes ^= hashes >> 29
        bins = documents[starts] << _BIN_BITS | (hashes >> 64 - _BIN_BITS).astype(np.int64)
        np.minimum.at(signatures, bins, hashes.astype(np.uint32))
    return signatures.reshape(-1, 1 << _BIN_BITS)


class Dependence(NamedTuple):
    """Whether neighbouring documents are parts of longer texts, and whether those texts keep to one era.

    Only both together spoil the test. Paragraphs that were dealt to the eras one by one may be shuffled so.
    """

    is_serial: bool
    is_within_eras: bool


def dependence(eras: Sequence[Documents], counts: Int64s) -> Dependence:
    """Judge by links: pairs of documents that alone share a rare word. `counts` has each word's total."""
    sizes = [era.sizes for era in eras]
    firsts = np.cumsum([0, *map(len, sizes)])
    uses = [
        (ids.astype(np.int64) * firsts[-1] + first + documents)[counts[ids] <= _RARE_COUNT]
        for era, first in zip(eras, firsts, strict=False)
        for ids, documents in era.pieces()
    ]
    words, documents = np.divmod(np.unique(np.concatenate(uses)), firsts[-1])
    pairs = documents[np.bincount(words)[words] == 2].reshape(-1, 2)
    if not len(links := np.unique(pairs, axis=0)):
        return Dependence(False, False)
    places = np.cumsum(np.concatenate(sizes)) / counts.sum()
    same_era = np.diff(np.searchsorted(firsts, links, "right"))[:, 0] == 0
    chance = sum((own.sum() / counts.sum()) ** 2 for own in sizes)
    near = np.mean(same_era & (np.diff(places[links])[:, 0] < 1 / (4 * _RUNS))) - 1 / (2 * _RUNS)
    noise = np.sqrt(chance * (1 - chance) / len(links))
    return Dependence(near > _NEAR_SHARE, same_era.mean() - chance > max(near * (1 - chance) / 3, 3 * noise))


def runs(eras: Sequence[Documents]) -> list[Int64s]:
    """Join consecutive documents into runs of like length in all eras, and return each document's run."""
    sizes = [era.sizes for era in eras]
    length = max(sum(own.sum() for own in sizes) / max(_RUNS, 4 * len(eras)), *(own.mean() for own in sizes))
    numbers = []
    for own in sizes:
        count = max(round(own.sum() / length), 2)
        by_middle = (np.cumsum(own) - own / 2) * count // own.sum()
        numbers.append(
            np.arange(len(own)) if len(own) <= count else np.unique(by_middle, return_inverse=True)[1]
        )
    return numbers
