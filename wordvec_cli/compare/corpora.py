"""Two corpora as one stream of ids, which marks where each document starts and which group it is in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Flags, Int32s, Int64s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.compare import CompareOptions
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.kernels.text.contexts import FIRST_GROUP
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.streams import Scratch
from wordvec_cli.text.scanning import Tokens, WordCounter, scan
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import ID_BYTES, IDS_AT_ONCE, TokenIds, read_ids
from wordvec_cli.train.weights import seeded

_TRAINED_FROM = 5  # occurrences in both corpora together
_DOCUMENT_END = -2  # in the stream as first read
# Past this many, documents are shuffled in groups, so that a shuffle costs the same for any length of text.
_MOST_GROUPS = 256
_FEWEST_GROUPS = 16  # on a side


class Side(NamedTuple):
    """One corpus. `unit` is what is shuffled (file, row or line), and `units` counts those with words."""

    name: str
    tokens: int
    unit: str
    units: int


class _Scanned(NamedTuple):
    name: str
    unit: str  # its own kind of document, or line if it has none
    span: range  # in the stream as first read
    counts: Int64s


@dataclass(frozen=True, eq=False)
class JointCorpus:
    """Both corpora's ids. Each line follows LINE_END, or `FIRST_GROUP - g` if it starts a document."""

    sides: tuple[Side, Side]
    vocabulary: Vocabulary
    counts: Int64s  # a row for each side
    stream: Scratch
    in_second: Flags  # per group

    def for_training(self) -> TokenIds:
        label = " and ".join(side.name for side in self.sides)
        return TokenIds(self.vocabulary, _PlainLines(self.stream), self.vocabulary.counts, label)


class _PlainLines:
    """The stream as a trainer expects it: no mark before the first line, and LINE_END for all others."""

    def __init__(self, stream: Scratch) -> None:
        self._stream, self.size = stream, stream.size - ID_BYTES

    def read_into(self, buffer: Any, offset: int) -> int:
        size = self._stream.read_into(buffer, offset + ID_BYTES)
        ids = np.frombuffer(buffer, np.int32, size // ID_BYTES)
        np.maximum(ids, LINE_END, out=ids)
        return size


@contextmanager
def read_joint(
    corpora: Sequence[Sources], options: CompareOptions, text: TextOptions, run: RunOptions
) -> Iterator[JointCorpus]:
    """Read each corpus once, and join them in a temporary file that lasts as long as the context."""
    counter, threads = WordCounter(), thread_count(run.threads)
    with Scratch(run.temp_dir) as first, Scratch(run.temp_dir) as stream:
        scanned = [_scan_side(sources, text, threads, counter, first) for sources in corpora]
        counts = np.stack(
            [np.pad(side.counts, (0, len(counter.table) - len(side.counts))) for side in scanned]
        )
        _require_shared_words(scanned, counts, options.min_count, counter)
        limits = VocabOptions(min_count=min(_TRAINED_FROM, options.min_count))
        vocabulary, first_ids = counter.table.most_frequent(limits, corpora[0].label)
        new_ids = np.full(len(counter.table), LINE_END, np.int32)
        new_ids[first_ids] = np.arange(len(first_ids))

        by_line, sides = _shuffles_lines(scanned, options.unit), []
        for side in scanned:
            units = _append_marked(first, side.span, new_ids, by_line, stream)
            sides.append(Side(side.name, int(side.counts.sum()), "line" if by_line else side.unit, units))
        stream.write(np.array([LINE_END], np.int32))
        first.close()
        counts = counts[:, first_ids]
        del counter, scanned, new_ids  # their rare words would stay in memory for the whole run
        _require_units(sides)
        in_second = _deal(stream, sides[0].units, sides[1].units, options.seed)
        yield JointCorpus((sides[0], sides[1]), vocabulary, counts, stream, in_second)


def _scan_side(
    sources: Sources, text: TextOptions, threads: int, counter: WordCounter, store: Scratch
) -> _Scanned:
    def encode(tokens: Tokens) -> tuple[Int32s, int, bool]:
        ids, row_ends = counter.count(tokens)[tokens.ids], tokens.block.row_ends
        if row_ends is not None:
            ids[np.flatnonzero(ids == LINE_END)[row_ends - 1]] = _DOCUMENT_END
        return ids, tokens.block.file, row_ends is not None

    start, before = store.size // ID_BYTES, counter.table.counts.copy()
    files, last_file, has_rows = 0, -1, False
    for ids, file, is_table in scan(sources, text, threads, encode):
        if file != last_file:
            store.write(np.array([_DOCUMENT_END], np.int32))
            files, last_file = files + 1, file
        store.write(ids)
        has_rows |= is_table
    counts = counter.table.counts.copy()
    counts[: len(before)] -= before
    unit = "row" if has_rows else "file" if files > 1 else "line"
    return _Scanned(sources.label, unit, range(start, store.size // ID_BYTES), counts)


def _require_shared_words(
    sides: list[_Scanned], counts: Int64s, min_count: int, counter: WordCounter
) -> None:
    in_both, names = counts.min(axis=0), " and ".join(side.name for side in sides)
    if not (most := int(in_both.max())):
        raise WordvecError(f"{names} share no word; check their language, --tokenizer and --lowercase")
    if most < min_count:
        best = min(counter.table.words(np.flatnonzero(in_both == most)))
        raise WordvecError(
            f"{names}: too little text: no word occurs {min_count:,} times in each, and the nearest is "
            f"{quoted(best)} with {most:,}; give more text, or lower --min-count"
        )


def _shuffles_lines(sides: list[_Scanned], asked: str | None) -> bool:
    undivided = [side.name for side in sides if side.unit == "line"]
    if undivided and asked == "document":
        raise WordvecError(
            f"{undivided[0]}: one file of text has no documents to shuffle; give a folder or a table, "
            "or leave out --unit document"
        )
    return asked == "line" or bool(undivided)


def _require_units(sides: list[Side]) -> None:
    for side in sides:
        if side.units < 2:
            remedy = "put a paragraph on each line" if side.unit == "line" else "pass --unit line"
            raise WordvecError(f"{side.name}: too little text: one {side.unit} cannot be shuffled; {remedy}")


def _append_marked(first: Scratch, span: range, new_ids: Int32s, by_line: bool, stream: Scratch) -> int:
    """Renumber a side, without rare words and the lines that they leave empty. Return its documents."""
    documents, last_kept = 0, np.empty(0, np.int32)
    for start in span[::IDS_AT_ONCE]:
        ids = read_ids(first, start, min(IDS_AT_ONCE, span.stop - start))
        renumbered = np.where(ids < 0, ids, new_ids[np.maximum(ids, 0)])
        ids = np.concatenate([last_kept, renumbered[(ids < 0) | (renumbered >= 0)]])
        # Each run of marks becomes its strongest one. A run at the end waits for the next piece.
        is_mark = ids < 0
        firsts = np.flatnonzero(~is_mark | np.append(True, ~is_mark[:-1]))
        if not len(firsts):
            continue
        ids = np.minimum.reduceat(ids, firsts)
        ids, last_kept = np.split(ids, [len(ids) - int(ids[-1] < 0)])
        starts = ids < 0 if by_line else ids == _DOCUMENT_END
        ids[starts] = FIRST_GROUP
        documents += int(np.count_nonzero(starts))
        stream.write(ids)
    return documents


def _group_counts(documents: Int64s) -> Int64s:
    """For each side: a group for each document or, if those are too many, its share of the groups."""
    if documents.sum() <= _MOST_GROUPS:
        return documents
    share = round(_MOST_GROUPS * documents[0] / documents.sum())
    first = min(max(share, _FEWEST_GROUPS), _MOST_GROUPS - _FEWEST_GROUPS)
    return np.minimum(documents, [first, _MOST_GROUPS - first])


def _deal(stream: Scratch, in_first: int, in_second: int, seed: int) -> Flags:
    """Put each document in a group of its own side. Return which groups are the second side's."""
    documents = np.array([in_first, in_second])
    groups, dealt = _group_counts(documents), 0
    for start in range(0, stream.size // ID_BYTES, IDS_AT_ONCE):
        ids = read_ids(stream, start, IDS_AT_ONCE)
        marks = np.flatnonzero(ids == FIRST_GROUP)
        numbers = dealt + np.arange(len(marks))
        side = (numbers >= in_first).astype(np.int64)
        # Not in turn: groups that each took one line of every article would be more alike than the sides.
        drawn = seeded(seed, "groups", start).integers(groups[side])
        within = np.where((groups == documents)[side], numbers - side * in_first, drawn)
        ids[marks] = FIRST_GROUP - (side * groups[0] + within)
        stream.write(ids, start * ID_BYTES)
        dealt += len(marks)
    return np.repeat([False, True], groups)
