"""A corpus as a stream of vocabulary ids, kept in a temporary file."""

import hashlib
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, Protocol

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.messages import WordvecError, log, quoted
from wordvec_cli.core.options.corpus import VocabOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN, renumber
from wordvec_cli.streams import Scratch
from wordvec_cli.text.scanning import WordCounter, scan
from wordvec_cli.text.sources import Sources

ID_BYTES = 4
IDS_AT_ONCE = 1 << 18

# The share of tokens that may differ. On English, another tokeniser or case rule changes 0.03 to 0.15.
_SHARP_DISAGREEMENT = 0.03


class IdStore(Protocol):
    """Where a stream of ids is kept: a temporary file, or the files that a cluster shares."""

    @property
    def size(self) -> int: ...

    def read_into(self, buffer: Any, offset: int) -> int: ...


@dataclass(frozen=True, eq=False)
class TokenIds:
    """A corpus as vocabulary ids. `store` has them as int32, with LINE_END after each line that has any.

    Unknown words are left out. `occurrences` counts each id there, whatever the vocabulary's counts say.
    """

    vocabulary: Vocabulary
    store: IdStore
    occurrences: Int64s
    label: str

    @property
    def length(self) -> int:
        """Entries in `store`, line ends included."""
        return self.store.size // ID_BYTES

    @property
    def tokens(self) -> int:
        return int(self.occurrences.sum())

    def require_pairs(self) -> None:
        if self.length == 2 * self.tokens:
            raise WordvecError(
                f"{self.label}: no line has two of the vocabulary's words, and windows stop at line ends; "
                "put a sentence or a paragraph on each line, and check --tokenizer and --min-count"
            )

    def digest(self) -> str:
        digest = hashlib.sha256()
        for ids in id_pieces(self.store):
            digest.update(ids.data)
        return digest.hexdigest()

    def keeping(self, kept: Int64s, store: Scratch, threads: int) -> "TokenIds":
        """Write the corpus to `store` with only the words of the ids `kept`, and return that."""
        words, counts = self.vocabulary.words, self.vocabulary.counts
        append_ids(store, renumbered(self.store, _new_ids(len(words), kept), threads))
        vocabulary = Vocabulary([words[at] for at in kept.tolist()], counts[kept])
        return TokenIds(vocabulary, store, self.occurrences[kept], self.label)


def _new_ids(words: int, kept: Int64s) -> Int32s:
    new_ids = np.full(words + 1, UNKNOWN, np.int32)
    new_ids[kept], new_ids[-1] = np.arange(len(kept)), LINE_END
    return new_ids


@contextmanager
def read_token_ids(
    sources: Sources, vocabulary: Vocabulary | None, limits: VocabOptions
) -> Iterator[TokenIds]:
    """Read a corpus once. Without `vocabulary`, build the one that `vocab` would, within `limits`."""
    counter = WordCounter(None if vocabulary is None else vocabulary.words)
    with Scratch(sources.run.temp_dir) as first, Scratch(sources.run.temp_dir) as second:
        append_ids(first, scan(sources, counter.encode))
        if vocabulary is None:
            vocabulary, first_ids = counter.table.most_frequent(limits, sources.label)
            append_ids(second, renumbered(first, _new_ids(len(counter.table), first_ids), sources.threads))
            first.close()
            result = TokenIds(vocabulary, second, vocabulary.counts, sources.label)
            del first_ids
        else:
            result = known_token_ids(vocabulary, first, counter.table.counts.copy(), sources.label)
        del counter  # its rare words would stay in memory for the whole run
        yield result


def read_ids(store: IdStore, start: int, count: int) -> Int32s:
    """Up to `count` ids, from entry `start` on."""
    ids = np.empty(count, np.int32)
    return ids[: store.read_into(ids, start * ID_BYTES) // ID_BYTES]


def id_pieces(store: IdStore) -> Iterator[Int32s]:
    return (read_ids(store, start, IDS_AT_ONCE) for start in range(0, store.size // ID_BYTES, IDS_AT_ONCE))


def read_padded(store: IdStore, ids: Int32s, start: int) -> None:
    """Fill `ids` from position `start` of the corpus, with line ends beyond either end of it."""
    before = max(0, -start)
    if before or (start + len(ids)) * ID_BYTES > store.size:
        ids.fill(LINE_END)
    store.read_into(ids[before:], (start + before) * ID_BYTES)


def append_ids(store: Scratch | IO[bytes], pieces: Iterable[Int32s]) -> None:
    """Write pieces of a stream, without the empty line that can arise where two of them meet."""
    at_line_start = True
    for ids in pieces:
        if at_line_start and len(ids) and ids[0] == LINE_END:
            ids = ids[1:]
        if len(ids):
            store.write(ids.data)
            at_line_start = ids[-1] == LINE_END


def renumbered(store: IdStore, new_ids: Int32s, threads: int) -> Iterator[Int32s]:
    """A stream in pieces, with each id mapped through `new_ids`, whose last entry is LINE_END."""

    def piece(start: int) -> Int32s:
        ids = read_ids(store, start, IDS_AT_ONCE)
        return ids[: renumber(ids, new_ids)]

    return ordered_map(piece, range(0, store.size // ID_BYTES, IDS_AT_ONCE), threads)


def known_token_ids(vocabulary: Vocabulary, store: IdStore, occurrences: Int64s, label: str) -> TokenIds:
    """A corpus read with a given vocabulary, which takes the corpus's counts if it has none."""
    if not vocabulary.is_counted:
        vocabulary = Vocabulary(vocabulary.words, np.maximum(occurrences, 1))
    check_agreement(vocabulary, occurrences, label)
    return TokenIds(vocabulary, store, occurrences, label)


def check_agreement(vocabulary: Vocabulary, occurrences: Int64s, label: str) -> None:
    """Warn if the words' shares differ from the vocabulary's by more than chance explains."""
    remedy = "if the vocabulary is this corpus's, pass the --tokenizer and --lowercase that made it"
    total = int(occurrences.sum())
    if not total:
        raise WordvecError(f"{label}: has none of the vocabulary's words; {remedy}")
    expected = vocabulary.counts * (total / vocabulary.counts.sum(dtype=np.float64))
    beyond_chance = np.abs(occurrences - expected) - 2 * np.sqrt(np.maximum(occurrences, expected))
    if beyond_chance.clip(0).sum() / (2 * total) > _SHARP_DISAGREEMENT:
        worst = int(beyond_chance.argmax())
        log.warning(
            f"{label}: counts disagree sharply with the vocabulary's ({quoted(vocabulary.words[worst])} "
            f"occurs {occurrences[worst]:,} times, not about {expected[worst]:,.0f}); {remedy}"
        )


def with_margins(store: IdStore, margin: int, stopping: threading.Event) -> Iterator[Int32s]:
    """Yield the ids a piece at a time, with `margin` more at both ends. The pieces share one buffer."""
    buffer = np.empty(IDS_AT_ONCE + 2 * margin, np.int32)
    for start in range(0, store.size // ID_BYTES, IDS_AT_ONCE):
        if stopping.is_set():
            return
        read_padded(store, piece := buffer[: store.size // ID_BYTES - start + 2 * margin], start - margin)
        yield piece
