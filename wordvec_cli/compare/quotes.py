"""Finds the sentences that are most typical of a word's use in each era, and where each one stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordvec_cli.core.arrays import Doubles, Floats, Int64s, row_ranges, unit_rows
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.streams import Scratch
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import tokenize_block
from wordvec_cli.text.tokenizers import Tokenizer
from wordvec_cli.text.word_table import split_words

# A full stop after an initial or a short title, as in "Mr.", ends nothing.
_STOP = r"""[.!?](?<!\b\w\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<!\bGen\.)["'”’)\]]*(?=\s)|[。！？]+[」』）”]*"""
_SENTENCE = re.compile(rf"\S(?:.{{0,1000}}?(?:{_STOP}|$)|.{{0,1000}}(?=\s)|.{{1000}})", re.MULTILINE)
_LINE = re.compile(".+")
_WRAP_WIDTHS = range(30, 130)
_QUOTABLE_TOKENS = 30  # a longer sentence is near any mean merely by its length, and so is marked down


class Quote(NamedTuple):
    """A sentence as it was written. It starts on `line` of `file` or, in a table, of that file's `row`."""

    era: str
    text: str
    file: str
    row: int | None
    line: int

    @property
    def source(self) -> str:
        return f"{self.file}: " + ("" if self.row is None else f"row {self.row}, ") + f"line {self.line}"


class SavedText:
    """The corpora's text, kept in a temporary file because a corpus can be read only once."""

    def __init__(self, store: Scratch) -> None:
        self._store = store
        self._blocks: list[tuple[Block, int, list[str]]] = []

    def add(self, block: Block, eras: list[str]) -> None:
        """Keep a block. `eras` names the era of each row, or has one name for all."""
        self._store.write(block.data)
        self._blocks.append((replace(block, data=b"", columns={}), len(block.data), eras))

    def sentences(self, pattern: re.Pattern[str]) -> Iterator[list[Quote]]:
        """Yield each block's sentences."""
        offset = lines_before = 0  # of a row that began in an earlier block
        for block, size, eras in self._blocks:
            self._store.read_into(data := bytearray(size), offset)
            offset, lines = offset + size, data.decode().split("\n")
            row_ends = np.zeros(0, np.int64) if block.row_ends is None else block.row_ends
            firsts = np.append(1 - block.first_line if block.row_ends is None else -lines_before, row_ends)
            lines_before = 0 if block.row_ends is None else len(lines) - 1 - firsts[-1]
            found = list(pattern.finditer(_unwrapped(lines, row_ends)))
            line_stops = np.cumsum([len(line) + 1 for line in lines])
            numbers = line_stops.searchsorted([one.start() for one in found], "right")
            rows = row_ends.searchsorted(numbers, "right")
            yield [
                Quote(
                    eras[row % len(eras)],
                    one[0].rstrip(),
                    block.label,
                    None if block.row_numbers is None else int(block.row_numbers[row]),
                    line,
                )
                for one, row, line in zip(found, rows, (numbers - firsts[rows] + 1).tolist(), strict=True)
                if eras[row % len(eras)]
            ]


def _unwrapped(lines: list[str], row_ends: Int64s) -> str:
    """Join the lines again. In hard-wrapped prose, a space replaces each line end within a paragraph."""
    sizes, text = np.array([len(line.strip()) for line in lines]), "\n".join(lines)
    goes_on = (sizes > 0) & np.append(sizes[1:] > 0, False)
    goes_on[row_ends - 1] = False
    width = int(np.percentile(sizes[goes_on], 90)) if goes_on.any() else 0
    if width not in _WRAP_WIDTHS or np.median(sizes[goes_on]) < 0.85 * width:
        return text
    ends = [text[stop.end() : stop.end() + 1] == "\n" for stop in re.finditer(_STOP, text)]
    if not ends or np.mean(ends) > 0.7:  # lists of tokens, or a sentence on each line
        return text
    breaks = np.where(goes_on & (sizes > width / 2), " ", "\n").tolist()
    return "".join(line + end for line, end in zip(lines, breaks, strict=True))


class Targets(NamedTuple):
    """What sentences are scored against. `directions` has the mean window by era and `tested` word."""

    eras: Sequence[str]
    words: list[str]
    weighted: Floats  # a vector for each of `words`, weighted as in a window
    tested: Int64s
    directions: Floats


def typical_quotes(
    saved: SavedText, targets: Targets, count: int, text: TextOptions, threads: int
) -> dict[str, list[Quote]]:
    """Return up to `count` different sentences for each tested word and era: by era, the most typical first.

    A sentence's score is the cosine between its other words' sum and the word's mean window in that era.
    """
    ids = {word: at for at, word in enumerate(targets.words)}
    era_numbers = {name: at for at, name in enumerate(targets.eras)}
    slots = np.full(len(ids), -1)
    slots[targets.tested] = np.arange(len(targets.tested))

    def score(quotes: list[Quote]) -> tuple[list[Quote], Int64s, Int64s, Doubles]:
        block = Block("".join(quote.text + "\n" for quote in quotes).encode(), "a quotation", 1)
        tokens = tokenize_block(block, tokenizer)
        words = np.array([ids.get(word, -1) for word in split_words(tokens.spelled)])[tokens.ids]
        sentences, known = np.cumsum(tokens.ids < 0), words >= 0
        ones = np.ones(np.count_nonzero(known), np.float32)
        counts = csr_array((ones, (sentences[known], words[known])), (len(quotes), len(ids)))
        sums, cells = counts @ targets.weighted, counts[:, targets.tested].tocoo()
        eras = np.array([era_numbers.get(quote.era, 0) for quote in quotes], np.int64)[cells.row]
        scores = np.minimum(_QUOTABLE_TOKENS / counts.sum(axis=1)[cells.row], 1) ** 0.5
        for part in row_ranges(cells.nnz, sums.shape[1]):
            own = cells.data[part, None] * targets.weighted[targets.tested[cells.col[part]]]
            others = unit_rows(sums[cells.row[part]] - own)
            scores[part] *= np.vecdot(others, targets.directions[eras[part], cells.col[part]])
        return quotes, cells.row, cells.col * len(era_numbers) + eras, scores

    best: list[list[tuple[float, Quote]]] = [[] for _ in range(len(targets.tested) * len(era_numbers))]
    to_beat = np.full(len(best), -np.inf)
    with Tokenizer(text) as tokenizer:
        blocks = filter(None, saved.sentences(_LINE if text.delimiter else _SENTENCE))
        for quotes, sentences, keys, scores in ordered_map(score, blocks, threads):
            hopeful = np.flatnonzero(scores > to_beat[keys])
            for at in hopeful[np.argsort(-scores[hopeful], kind="stable")].tolist():
                kept, quote = best[keys[at]], quotes[sentences[at]]
                if scores[at] > to_beat[keys[at]] and all(quote.text != other.text for _, other in kept):
                    kept[:] = sorted([*kept, (scores[at], quote)], key=lambda pair: -pair[0])[:count]
                    to_beat[keys[at]] = kept[-1][0] if len(kept) == count else -np.inf
    found: dict[str, list[Quote]] = {}
    for key, kept in enumerate(best):
        own = found.setdefault(targets.words[targets.tested[key // len(era_numbers)]], [])
        own += [quote._replace(text=quote.text.replace("\0", " ")) for _, quote in kept]
    return found
