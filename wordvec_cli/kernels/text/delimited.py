"""Splits text that is divided by one character: the items of a line, and the rows of a CSV file."""

import numpy as np

from wordvec_cli.core.arrays import Bytes, Int64s
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.primitives import load_eight
from wordvec_cli.kernels.text.interning import GAP

_NEWLINE, _SPACE, _QUOTE = 10, 32, 34
_EACH_BYTE = np.uint64(0x0101010101010101)


@kernel
def separate_items(text: Bytes, out: Bytes) -> int:
    """Turn each NUL into a space, trim the items, and write GAP for whitespace inside them."""
    written = item_start = item_stop = 0
    for byte in text:
        if byte == 0 or byte == _NEWLINE:
            out[np.uint64(item_stop)] = byte if byte else _SPACE
            written = item_start = item_stop = item_stop + 1
        elif byte != _SPACE and not 9 <= byte <= 13:
            out[np.uint64(written)] = byte
            written = item_stop = written + 1
        elif written > item_start:
            out[np.uint64(written)] = GAP
            written += 1
    return item_stop


@inline
def _next_quote(text: Bytes, at: int) -> int:
    """The offset of the next quote, or the text's length. It tests eight bytes at a time for a match."""
    while at + 8 <= len(text):
        eight = load_eight(text, at) ^ (_EACH_BYTE * np.uint64(_QUOTE))
        if (eight - _EACH_BYTE) & ~eight & (_EACH_BYTE << np.uint64(7)):
            break
        at += 8
    while at < len(text) and text[np.uint64(at)] != _QUOTE:
        at += 1
    return at


@kernel
def whole_rows(text: Bytes, delimiter: int) -> tuple[int, bool]:
    """Where the last whole CSV row ends, and whether the next has text after a closing quote.

    `text` ends in LF.
    """
    end = at = 0
    while at < len(text):
        byte = text[np.uint64(at)]
        at += 1
        if byte == _NEWLINE:
            end = at
        elif byte == _QUOTE and (at == end + 1 or text[at - 2] == delimiter):
            while text[at - 1] == _QUOTE:  # a doubled quote opens the value again
                at = _next_quote(text, at)
                if at == len(text):
                    return end, False
                at += 2
            at -= 1
            while text[at] == _SPACE:
                at += 1
            if text[at] != delimiter and text[at] != _NEWLINE:
                return end, True
    return end, False


@kernel
def end_lines(values: Bytes, edges: Int64s, out: Bytes) -> None:
    """Copy the values that lie between `edges`, with LF after each."""
    for row in range(len(edges) - 1):
        for at in range(edges[row], edges[row + 1]):
            out[np.uint64(at + row)] = values[np.uint64(at)]
        out[edges[row + 1] + row] = _NEWLINE
