"""Splits UTF-8 text: raw prose into words, a line into items, and a CSV file into rows."""

import numpy as np

from wordvec_cli.core.arrays import Bytes, Int64s
from wordvec_cli.core.spelling import APOSTROPHE, DIGIT, DIGIT_JOINER, INVISIBLE, JOINER, MARK, SEPARATOR
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.simd.primitives import load_eight
from wordvec_cli.kernels.text.interning import GAP

_NEWLINE, _SPACE, _QUOTE, _APOSTROPHE = 10, 32, 34, 39
_EACH_BYTE = np.uint64(0x0101010101010101)


@inline
def _character(text: Bytes, offset: int) -> tuple[int, int]:
    """The code point at `offset`, and where the next one starts."""
    lead = np.int64(text[np.uint64(offset)])
    if lead < 0x80:
        return int(lead), offset + 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0x7F >> size)
    for following in range(1, size):
        code = code << 6 | text[offset + following] & 0x3F
    return int(code), offset + size


@kernel
def extract_words(text: Bytes, roles: Bytes, out: Bytes) -> int:
    """Write the words and line ends of `text`, and a space for all else. Return the bytes written.

    Whatever lies between two NULs is one word, whatever its characters.
    """
    written = offset = 0
    previous = SEPARATOR
    while offset < len(text):
        if text[np.uint64(offset)] == 0:
            offset += 1
            while offset < len(text) - 1 and text[offset]:
                out[written] = text[offset] if text[offset] > _SPACE else GAP
                written, offset = written + 1, offset + 1
        code, following = _character(text, offset)
        role = roles[np.uint64(code)]
        if role == MARK and previous == SEPARATOR:
            role = SEPARATOR
        elif JOINER <= role <= DIGIT_JOINER:
            after = roles[_character(text, following)[0]] if following < len(text) else SEPARATOR
            if role == DIGIT_JOINER:
                joins = previous == DIGIT and after == DIGIT
            else:
                joins = previous <= MARK and after <= MARK
            role = role if joins else SEPARATOR
        if role != INVISIBLE:
            previous = role
            if role == SEPARATOR:
                out[np.uint64(written)] = _NEWLINE if code == _NEWLINE else _SPACE
                written += 1
            elif code < 0x80 or role == APOSTROPHE:
                out[np.uint64(written)] = _APOSTROPHE if role == APOSTROPHE else code
                written += 1
            else:
                for index in range(offset, following):
                    out[written] = text[index]
                    written += 1
        offset = following
    return written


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
