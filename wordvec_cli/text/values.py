"""Rows made of Python values: strings of text, and lists of ready tokens."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.spelling import ASCII_SPACE
from wordvec_cli.text import blocks
from wordvec_cli.text.blocks import Rows

BOM = "\ufeff".encode()
CORPUS_TYPES = "a path, a list of paths, an open file, or an iterable of token lists such as [['a', 'cat']]"


class NotText(Exception):
    """What is wrong with a value. The caller knows its place."""


def cell_bytes(value: Any, text: TextOptions) -> bytes:
    """A table's cell, as a block holds it, without a last line end."""
    if isinstance(value, list):
        return _ready_line([cell_text(item, text) for item in value], text)
    data = _encoded(_without_nul(cell_text(value, text)), text)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def cell_text(value: Any, text: TextOptions) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bytes):
        try:
            return value.decode(text.encoding, text.errors)
        except UnicodeError:
            raise NotText(f"not {text.encoding} text; pass --encoding or --errors replace") from None
    if isinstance(value, bool | list | dict | tuple):
        kind = {bool: "true or false", dict: "an object"}.get(type(value), "a nested list")
        raise NotText(f"holds {kind}; name a field of text, or of lists of tokens")
    return str(value)


def token_list(row: Any) -> Sequence[str]:
    if isinstance(row, str | bytes | bytearray | Mapping) or not isinstance(row, Iterable):
        raise TypeError(type(row).__name__)
    return sorted(row, key=str) if isinstance(row, Set) else list(row)


def _without_nul(value: str) -> str:
    if "\0" in value:
        raise NotText("NUL in text; remove it")
    return value


def _encoded(value: str, text: TextOptions) -> bytes:
    try:
        return value.encode().replace(BOM, b"")
    except UnicodeError:
        if text.errors == "strict":
            raise NotText("holds half a character, a lone surrogate; pass --errors replace") from None
        mended = value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", text.errors)
        return _encoded(mended, text)


# NUL joins the tokens at first, and changes places with the whitespace inside them.
_SWAP_GAPS = bytes.maketrans(ASCII_SPACE.encode() + b"\0", bytes(len(ASCII_SPACE)) + b" ")


def _ready_line(tokens: Sequence[str], text: TextOptions) -> bytes:
    _without_nul("".join(tokens))
    line = _encoded("\0".join([token.strip(ASCII_SPACE) for token in tokens]), text).translate(_SWAP_GAPS)
    return line.replace(b" ", text.delimiter.encode()) if text.delimiter else line


def rows_of(lines: list[bytes], keys: list[str] | None = None) -> Rows:
    stops = np.cumsum(np.fromiter(map(len, lines), np.int64, len(lines)) + 1)
    return Rows(b"\n".join([*lines, b""]), stops, keys)


def token_rows(corpus: Iterable[Any], label: str, text: TextOptions) -> Iterator[Rows]:
    """A row for each list of tokens. Each list is read as it comes, since a generator may reuse it."""
    lines: list[str] = []
    done = length = joints = 0
    for row in corpus:
        try:
            tokens = row if type(row) is list else token_list(row)
            line = "\0".join(tokens)
        except TypeError:
            raise _not_tokens(f"{label}: row {done + len(lines) + 1}", row) from None
        lines.append(line)
        length += len(line) + 1
        joints += (len(tokens) or 1) - 1
        if length >= blocks.BLOCK_BYTES:
            yield _joined(lines, joints, label, done, text)
            done, lines, length, joints = done + len(lines), [], 0, 0
    if lines:
        yield _joined(lines, joints, label, done, text)


def _not_tokens(place: str, row: object) -> OptionError:
    found = type(row).__name__
    if isinstance(row, list | tuple):
        found += " that holds " + next(type(item).__name__ for item in row if not isinstance(item, str))
    return OptionError(f"{place}: expected a list of strings, found {found}; a corpus is {CORPUS_TYPES}")


def _joined(lines: list[str], joints: int, label: str, done: int, text: TextOptions) -> Rows:
    """In `lines`, NUL stands between the tokens, `joints` times in all."""
    whole = "\n".join([*lines, ""])
    try:
        data, is_clean = whole.encode(), "\ufeff" not in whole
    except UnicodeError:
        data, is_clean = whole.encode(errors="replace"), False
    codes = np.frombuffer(data, np.uint8)
    is_joint = codes == 0
    if np.count_nonzero(is_joint) != joints:
        raise WordvecError(f"{label}: rows {done + 1} to {done + len(lines)}: NUL in a token; remove it")
    has_spaces = np.count_nonzero(codes <= ord(" ")) != joints + len(lines)
    if is_clean and not has_spaces and not text.delimiter:
        spaced = codes | is_joint.view(np.uint8) * np.uint8(ord(" "))
        return Rows(spaced.tobytes(), np.flatnonzero(codes == ord("\n")) + 1)
    ready: list[bytes] = []
    try:
        for line in lines:
            ready.append(_ready_line(line.split("\0"), text))
    except NotText as fault:
        raise WordvecError(f"{label}: row {done + len(ready) + 1}: {fault}") from None
    return rows_of(ready)
