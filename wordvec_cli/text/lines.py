"""A corpus as tokenised lines: a line for a line, blank ones kept."""

import threading
from collections.abc import Iterable, Iterator

import numpy as np

from wordvec_cli.core.arrays import Int32s
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.kernels.text.interning import GAP, LINE_END, UNKNOWN
from wordvec_cli.kernels.text.spelling_out import spell_out
from wordvec_cli.text.scanning import Tokens, scan
from wordvec_cli.text.sources import Corpus, find_sources
from wordvec_cli.text.word_table import split_words

__all__ = ["LINE_END", "UNKNOWN", "Detokenizer", "as_written", "join_text", "line_ids", "tokenized_text"]


def line_ids(
    corpus: Corpus, words: list[str], text: TextOptions, threads: int | None = None
) -> Iterator[Int32s]:
    """Blocks of each token's position in `words`, or UNKNOWN, with LINE_END after every line.

    A long line goes on from one block to the next.
    """
    positions = {word: position for position, word in reversed(list(enumerate(words)))}
    first_uneven = threading.Lock()

    def look_up(tokens: Tokens) -> Int32s:
        rows = tokens.block.row_ends
        if rows is not None and len(rows) and rows[-1] > len(rows) and first_uneven.acquire(blocking=False):
            log.warning(
                f"{tokens.block.label}: some rows hold several lines or fields, and each of those is encoded "
                "alone, so the output's rows will not match the table's"
            )
        found = [positions.get(word, UNKNOWN) for word in split_words(tokens.spelled)[:-1]]
        return np.array([*found, LINE_END], np.int32)[tokens.ids]

    return scan(find_sources(corpus), text, thread_count(threads), look_up)


def tokenized_text(corpus: Corpus, text: TextOptions, threads: int | None = None) -> Iterator[bytes]:
    """The corpus as UTF-8 with one space between tokens, or else the delimiter."""

    def spell(tokens: Tokens) -> bytes:
        return Detokenizer(tokens.spelled)(tokens.ids)

    return as_written(join_text(scan(find_sources(corpus), text, thread_count(threads), spell)), text)


def as_written(pieces: Iterable[bytes], text: TextOptions) -> Iterator[bytes]:
    """Text from `join_text`, in a form that gives the same tokens when it is read with the same delimiter."""
    gap, may_warn = bytes([GAP]), True
    for piece in pieces:
        if text.delimiter:
            piece = piece.replace(b" ", text.delimiter.encode())
        if gap in piece and text.delimiter in (None, " ") and may_warn:
            log.warning("spaces inside tokens are written as _; to keep them, give a delimiter")
            may_warn = False
        yield piece.replace(gap, b"_" if text.delimiter in (None, " ") else b" ")


class Detokenizer:
    """Turns ids into a piece of text for `join_text`. In `spelled`, a space follows each word."""

    def __init__(self, spelled: bytes) -> None:
        self._pool = np.frombuffer(bytearray(spelled), np.uint8)  # writable, as every other pool is
        self._starts = np.append(0, np.flatnonzero(self._pool == ord(" ")) + 1)
        self._sizes = np.append(np.diff(self._starts), 1)  # the last is a line end's

    def __call__(self, ids: Int32s) -> bytes:
        out = np.empty(self._sizes[ids].sum(), np.uint8)
        return out[: spell_out(ids, self._pool, self._starts, out)].tobytes()


def join_text(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Drop the leading space of each piece that turns out to start a line."""
    at_line_start = True
    for piece in filter(None, pieces):
        yield piece.removeprefix(b" ") if at_line_start else piece
        at_line_start = piece.endswith(b"\n")
