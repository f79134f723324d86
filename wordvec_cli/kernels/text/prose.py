"""Take the words out of raw prose, on its UTF-8 bytes."""

import numpy as np

from wordvec_cli.core.arrays import Bytes
from wordvec_cli.core.spelling import APOSTROPHE, DIGIT, DIGIT_JOINER, INVISIBLE, JOINER, MARK, SEPARATOR
from wordvec_cli.kernels.jit import inline, kernel
from wordvec_cli.kernels.text.interning import GAP

_NEWLINE, _SPACE, _APOSTROPHE = 10, 32, 39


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
