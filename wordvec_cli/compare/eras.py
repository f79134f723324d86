"""Reads each era's tokens and documents, from a corpus of its own or from the rows of one table."""

import bisect
import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from wordvec_cli.compare.quotes import SavedText
from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.messages import WordvecError, log, quoted, quoted_list
from wordvec_cli.core.options.compare import MAX_ERAS, CompareOptions
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.streams import Scratch
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import WordCounter, scan
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import ID_BYTES, IDS_AT_ONCE, read_ids

_ROW_END = -2
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")


class EraText:
    """The ids of one era's tokens, in `store`, and the offsets there at which its lines and documents end.

    `name` stands in tables and `label` in messages. `unit` is its kind of document: file, row or line.
    """

    def __init__(self, name: str, label: str, store: Scratch, unit: str = "line") -> None:
        self.name, self.label, self.store, self.unit = name, label, store, unit
        self.line_ends: list[Int64s] = []
        self.document_ends: list[Int64s] = []

    @property
    def tokens(self) -> int:
        return self.store.size // ID_BYTES

    def add(self, ids: Int32s) -> None:
        """Append tokens, among which LINE_END and _ROW_END stand."""
        marks = np.flatnonzero(ids < 0)
        offsets = self.tokens + marks - np.arange(len(marks))
        self.line_ends.append(offsets)
        self.document_ends.append(offsets[ids[marks] == _ROW_END])
        self.store.write(ids[ids >= 0])

    def bounds(self, by_line: bool) -> Int64s:
        """Return the offset at which each document or line with tokens starts, and then the end."""
        ends = self.line_ends if by_line else self.document_ends
        return np.unique(np.concatenate([[0, self.tokens], *ends]))

    def pieces(self, bounds: Int64s, overlap: int = 0) -> Iterator[tuple[Int32s, Int64s]]:
        """Yield the ids a piece at a time, with each one's document. A piece runs `overlap` into the next."""
        for start in range(0, self.tokens, IDS_AT_ONCE):
            ids = read_ids(self.store, start, IDS_AT_ONCE + overlap)
            yield ids, np.searchsorted(bounds, np.arange(start, start + len(ids)), "right") - 1


class EraReader:
    """Reads eras with one `counter` for all their words. `saved`, if given, keeps the text for quotations."""

    def __init__(self, new_store: Callable[[], Scratch], saved: SavedText | None) -> None:
        self._new_store, self._saved, self.counter = new_store, saved, WordCounter()

    def corpus(self, sources: Sources, name: str) -> EraText:
        """Read a whole corpus as one era."""
        era, last_file = EraText(name, sources.label, self._new_store()), None
        for block, ids in self._blocks(sources):
            if last_file not in (None, block.file):
                era.add(np.array([_ROW_END], np.int32))
                era.unit = "file" if era.unit == "line" else era.unit
            era.add(ids)
            era.unit, last_file = era.unit if block.row_ends is None else "row", block.file
            if self._saved:
                self._saved.add(block, [name])
        return era

    def table(self, sources: Sources, options: CompareOptions) -> list[EraText]:
        """Read a table's rows into the eras that their cells of `options.by` name. Return them in order."""
        assert options.by is not None
        eras: dict[str, EraText] = {}
        bins, blank = _bin_names(options.cuts), 0
        for block, ids in self._blocks(sources, options.by):
            goes_on = bool(len(ids)) and int(ids[-1]) != _ROW_END
            cells = block.columns[options.by] + ([block.open_row[options.by]] if goes_on else [])
            values = [cell.strip() for cell in cells]
            names = _binned(values, options.cuts, block) if options.cut else values
            blank += names[: len(names) - goes_on].count("")
            rows, row_names = np.cumsum(ids == _ROW_END) - (ids == _ROW_END), np.array(names, object)
            for name in filter(None, dict.fromkeys(names)):
                if name not in eras:
                    if len(eras) == MAX_ERAS:
                        raise WordvecError(
                            f"{sources.label}: {quoted(options.by)} has more than {MAX_ERAS} values, the "
                            "limit of eras; bin them, as with --cut 1850,1900,1950"
                        )
                    eras[name] = EraText(name, name, self._new_store(), "row")
                eras[name].add(ids[(row_names == name)[rows]])
            if self._saved:
                self._saved.add(block, names)
        if blank:
            log.warning(f"{sources.label}: left out {blank:,} rows in which {quoted(options.by)} is empty")
        order = bins or _in_order(list(eras))
        found = [eras[name] for name in order if name in eras and eras[name].tokens]
        if len(found) < 2:
            raise WordvecError(
                f"{sources.label}: {quoted(options.by)} gives fewer than two eras with text; "
                + ("choose a --cut within its values" if options.cut else "name another field with --by")
            )
        if empty := [name for name in order if name not in eras or not eras[name].tokens]:
            log.warning(f"{sources.label}: left out the eras without text: {quoted_list(empty)}")
        return found

    def _blocks(self, sources: Sources, column: str | None = None) -> Iterator[tuple[Block, Int32s]]:
        # Words get their ids here, in the text's order, so that hashes of ids do not depend on the threads.
        for tokens in scan(sources, lambda tokens: tokens, [("--by", column)]):
            ids, row_ends = self.counter.count(tokens)[tokens.ids], tokens.block.row_ends
            if row_ends is not None:
                ids[np.flatnonzero(ids == LINE_END)[row_ends - 1]] = _ROW_END
            yield tokens.block, ids


def corpus_names(corpora: Sequence[Sources]) -> list[str]:
    """Name each corpus by its file or folder, or else its whole path, or else its number."""
    labels = [sources.label for sources in corpora]
    short = [os.path.basename(os.path.normpath(label)) for label in labels]
    numbers = [str(number) for number in range(1, len(corpora) + 1)]
    return next(names for names in (short, labels, numbers) if len(set(names)) == len(corpora))


def _in_order(names: list[str]) -> list[str]:
    """Sort names that all hold numbers by those numbers. Others stay in the order of their first rows."""
    if all(map(_NUMBER.fullmatch, names)):
        return sorted(names, key=float)
    if all(re.search(r"\d", name) for name in names):
        return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    return names


def _bin_names(cuts: list[float]) -> list[str]:
    if not cuts:
        return []
    step = all(cut.is_integer() for cut in cuts)  # so 1850 to 1900 reads 1850-1899
    between = [f"{low:.15g}-{high - step:.15g}" for low, high in itertools.pairwise(cuts)]
    return [f"before-{cuts[0]:.15g}", *between, f"from-{cuts[-1]:.15g}"]


def _binned(values: list[str], cuts: list[float], block: Block) -> list[str]:
    """Return the bin's name for each number, or for each date's year. An empty value stays empty."""
    bins, names = _bin_names(cuts), {"": ""}
    for row, value in enumerate(values):
        if value not in names:
            if not (number := _NUMBER.fullmatch(value) or _YEAR.search(value)):
                assert block.row_numbers is not None
                raise WordvecError(
                    f"{block.label}: row {block.row_numbers[row]}: --cut needs a number, or a date with a "
                    f"four-digit year, not {quoted(value)}; correct it, or leave the cell empty"
                )
            names[value] = bins[bisect.bisect_right(cuts, float(number[0]))]
    return [names[value] for value in values]
