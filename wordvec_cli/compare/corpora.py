"""Makes the eras' documents fit to be shuffled, and joins them into one marked stream of ids.

Copies are found by MinHash (Broder, 1997). Documents that are too short, or that continue one another, are
joined into runs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvec_cli.compare.eras import EraText
from wordvec_cli.core.arrays import Flags, Int32s, Int64s, UInt32s
from wordvec_cli.core.messages import WordvecError, log
from wordvec_cli.core.options.compare import CompareOptions
from wordvec_cli.core.options.corpus import VocabOptions
from wordvec_cli.kernels.text.contexts import FIRST_GROUP
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.streams import Scratch
from wordvec_cli.text.token_ids import id_pieces
from wordvec_cli.text.word_table import WordTable
from wordvec_cli.train.protocol import seeded

_SHINGLE = 4  # words
_BIN_BITS = 5
_EMPTY = np.uint32(2**32 - 1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_COPY_SHARE = 0.5  # of two documents' shingles (Jaccard); changing one word in twelve leaves as much

_RUNS = 64  # in all eras together. More would cut through too many articles, and fewer would cost power.
_RARE_COUNT = 10
_NEAR_SHARE = 0.05  # of the links, beyond chance, that join neighbours

_TRAINED_FROM = 5  # occurrences in all eras together
# Past this many, documents are shuffled in groups, so that a shuffle costs the same for any length of text.
_MOST_GROUPS = 256
_FEWEST_GROUPS = 16  # in each of two eras
_LENGTH_RATIO = 2  # between two eras' mean documents, beyond which they are joined into runs
_SHORT_DOCUMENT = 100  # tokens; in a run of such documents, many windows span two
_PIECE = 1000  # tokens, into which an era that is one document is cut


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


def dependence(eras: Sequence[Documents], counts: Int64s) -> tuple[bool, bool]:
    """Tell whether neighbouring documents are parts of longer texts, and whether those keep to one era.

    Only both together spoil the test: paragraphs that were dealt to the eras one by one may also be shuffled
    one by one. The evidence is rare words that exactly two documents share.
    """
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
        return False, False
    places = np.cumsum(np.concatenate(sizes)) / counts.sum()
    same_era = np.diff(np.searchsorted(firsts, links, "right"))[:, 0] == 0
    chance = sum((own.sum() / counts.sum()) ** 2 for own in sizes)
    near = np.mean(same_era & (np.diff(places[links])[:, 0] < 1 / (4 * _RUNS))) - 1 / (2 * _RUNS)
    noise = np.sqrt(chance * (1 - chance) / len(links))
    return near > _NEAR_SHARE, same_era.mean() - chance > max(near * (1 - chance) / 3, 3 * noise)


def runs(eras: Sequence[Documents]) -> list[Int64s]:
    """Join consecutive documents into runs of like length in all eras, and return each document's run."""
    sizes = [era.sizes for era in eras]
    length = max(sum(own.sum() for own in sizes) / max(_RUNS, 4 * len(eras)), *(own.mean() for own in sizes))
    numbers = []
    for own in sizes:
        count = max(round(own.sum() / length), 2)
        by_middle = (np.cumsum(own) - own / 2) * count // own.sum()
        _, run_of = np.unique(by_middle, return_inverse=True)
        numbers.append(np.arange(len(own)) if len(own) <= count else run_of)
    return numbers


class Era(NamedTuple):
    """The size of one era or corpus, without copies. It has `units` documents, each a file, row or line."""

    name: str
    tokens: int
    unit: str
    units: int


class JointCorpus:
    """All eras' ids, without copies and rare words, and with their documents dealt into groups.

    In `stream`, `FIRST_GROUP - g` starts a document or run that is in group g. `counts`, `copies` and `runs`
    have an entry for each era: its words' counts, the number of copies left out, and the number of runs.
    `runs` is None if no documents were joined. `doubts` says why the p-values cannot be trusted, if so.
    """

    def __init__(
        self, texts: Sequence[EraText], table: WordTable, options: CompareOptions, stream: Scratch
    ) -> None:
        self.stream, self.doubts, self.eras = stream, list[str](), list[Era]()
        unit, documents = _documents(texts, options.unit, self.doubts)
        every_word = np.arange(len(table), dtype=np.int32)
        table.counts[:] = sum(era.counts(every_word, len(table)) for era in documents)
        limits = VocabOptions(min_count=int(min(_TRAINED_FROM, options.min_count, table.counts.max())))
        self.vocabulary, first_ids = table.most_frequent(limits, texts[0].label)
        new_ids = np.full(len(table), -1, np.int32)
        new_ids[first_ids] = np.arange(len(first_ids))
        self.counts = np.stack([era.counts(new_ids, len(first_ids)) for era in documents])

        joined = _runs_if_needed(documents, table.counts, unit or texts[0].unit, self.doubts)
        numbers = joined or [np.arange(len(era.sizes)) for era in documents]
        shuffled = np.array([own[-1] + 1 for own in numbers])
        self.copies, self.runs = [era.copies for era in documents], shuffled.tolist() if joined else None
        group_counts, group_tokens = _group_counts(shuffled), []
        for at, era in enumerate(documents):
            # Not in turn: groups that each took one line of every article would be more alike than the eras.
            dealt = np.arange(shuffled[at])
            if shuffled[at] > group_counts[at]:
                dealt = seeded(options.seed, "groups", at).permutation(dealt) % group_counts[at]
            _append_marked(era, new_ids, numbers[at], group_counts[:at].sum() + dealt, stream)
            group_tokens.append(np.bincount(dealt[numbers[at]], era.sizes).astype(np.int64))
            self.eras.append(Era(era.text.label, int(era.sizes.sum()), unit or era.text.unit, len(era.sizes)))
        stream.write(np.array([LINE_END], np.int32))
        self.group_eras = np.repeat(np.arange(len(documents)), group_counts)
        self.group_tokens = np.concatenate(group_tokens)

    def counts_by_group(self, words: Int64s) -> Int32s:
        """Count each of `words` in each group."""
        slots = np.full(len(self.vocabulary), -1)
        slots[words] = np.arange(len(words))
        counts, group = np.zeros((len(words) + 1, len(self.group_eras)), np.int32), 0
        for ids in id_pieces(self.stream):
            starts = ids <= FIRST_GROUP
            groups = np.append(group, FIRST_GROUP - ids[starts])[np.cumsum(starts)]
            np.add.at(counts, (slots[ids[ids >= 0]], groups[ids >= 0]), 1)
            group = groups[-1]
        return counts[:-1]


def _documents(
    texts: Sequence[EraText], asked: str | None, doubts: list[str]
) -> tuple[str | None, list[Documents]]:
    """Split each era into documents to shuffle, and return them after their unit: "line" or None."""
    undivided = [text.label for text in texts if text.unit == "line"]
    if undivided and asked == "document":
        raise WordvecError(
            f"{undivided[0]}: one file of text has no documents to shuffle; give a folder or a table, "
            "or leave out --unit document"
        )
    unit = "line" if asked == "line" or undivided else None
    documents = [without_copies(text, text.bounds(bool(unit))) for text in texts]
    single = [at for at, era in enumerate(documents) if len(era.sizes) == 1]
    for at in single if 2 * len(single) >= len(texts) else ():
        era, kind = documents[at], unit or texts[at].unit
        copies = " and its copies" if era.copies else ""
        fault = f"{era.text.label} is a single document{copies}, and one {kind} cannot be shuffled"
        remedy = "put a document on each line" if kind == "line" else "divide it, or pass --unit line"
        if era.sizes[0] < 10 * _PIECE:
            raise WordvecError(f"{fault}; {remedy}")
        doubts.append(f"{fault}; it is cut into pieces, so the p-values cannot be trusted; {remedy}")
        bounds = np.union1d(np.arange(0, era.sizes[0], _PIECE), era.bounds)
        documents[at] = Documents(era.text, bounds, bounds[1:] <= era.sizes[0])
    for era in documents:
        if era.copies:
            log.info(
                f"{era.text.label}: {era.copies:,} of {len(era.kept):,} {unit or era.text.unit}s are copies "
                "of earlier ones, exactly or nearly; each text counts once"
            )
    return unit, documents


def _runs_if_needed(
    eras: Sequence[Documents], counts: Int64s, unit: str, doubts: list[str]
) -> list[Int64s] | None:
    means = [era.sizes.mean() for era in eras]
    short, long = (eras[at].text.label for at in map(means.index, (min(means), max(means))))
    if max(means) > _LENGTH_RATIO * min(means):
        reason = f"the mean document has {min(means):,.0f} tokens in {short} and {max(means):,.0f} in {long}"
        if min(means) < min(_SHORT_DOCUMENT, max(means) / 4) and not dependence(eras, counts)[0]:
            doubts.append(
                f"{short}: its documents are far shorter than others, and are not parts of longer texts in "
                "order, so the p-values cannot be trusted; compare texts of one kind"
            )
    elif sum(len(era.sizes) for era in eras) > _MOST_GROUPS and all(dependence(eras, counts)):
        reason = f"neighbouring {unit}s share their rare words, as parts of one text do"
    else:
        return None
    log.info(f"{reason}; consecutive ones are shuffled together, in runs of like length")
    return runs(eras)


def _append_marked(era: Documents, new_ids: Int32s, runs: Int64s, groups: Int64s, stream: Scratch) -> None:
    """Write an era under `new_ids`. `runs` has each document's run, and `groups` each run's group."""
    last_run = -1
    for ids, documents in era.pieces():
        is_known = new_ids[ids] >= 0
        own = np.append(last_run, runs[documents[is_known]])
        starts, last_run = np.flatnonzero(np.diff(own)), own[-1]
        stream.write(np.insert(new_ids[ids[is_known]], starts, FIRST_GROUP - groups[own[starts + 1]]))


def _group_counts(documents: Int64s) -> Int64s:
    """Give each era a group for each document or, if those are too many, its share of the groups."""
    if documents.sum() <= _MOST_GROUPS:
        return documents
    fewest = min(_FEWEST_GROUPS, _MOST_GROUPS // len(documents))
    shares = np.rint(_MOST_GROUPS * documents / documents.sum()).clip(fewest, _MOST_GROUPS - fewest)
    return np.array(np.minimum(documents, shares), np.int64)
