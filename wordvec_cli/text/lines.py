"""Writes tokens back as text, with a line for each line of the corpus."""

from collections.abc import Iterable, Iterator

import numpy as np

from wordvec_cli.core.arrays import Int32s
from wordvec_cli.core.messages import log
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.kernels.text.interning import GAP
from wordvec_cli.kernels.text.rewriting import spell_out
from wordvec_cli.text.scanning import Tokens, scan
from wordvec_cli.text.sources import Sources


def tokenized_text(sources: Sources, text: TextOptions, run: RunOptions) -> Iterator[bytes]:
    """The corpus as UTF-8 with one space between tokens, or else the delimiter."""

    def spell(tokens: Tokens) -> bytes:
        return Detokenizer(tokens.spelled)(tokens.ids)

    return as_written(join_text(scan(sources, text, run, spell)), text)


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
