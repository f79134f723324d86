"""From a file's bytes to clean UTF-8: LF line ends, no byte-order mark and no NUL."""

import codecs
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.text import TextOptions


def count_byte(data: bytes, byte: str) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))


def decoded(chunks: Iterable[bytes], label: str, text: TextOptions, first_line: int = 1) -> Iterator[bytes]:
    """A file, or a part of one that starts on a line. Its last line is ended too."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(text.encoding)(text.errors), True)
    line, line_is_open = first_line, False
    for chunk in chain(filter(None, chunks), [b""]):
        try:
            data = _decode(decoder, chunk, text.encoding)
        except _NotText as fault:
            raise WordvecError(f"{label}: line {line + fault.lines_before}: {fault.cause}") from None
        if data:
            line += count_byte(data, "\n")
            line_is_open = not data.endswith(b"\n")
            yield data
    if line_is_open:
        yield b"\n"


@dataclass
class _NotText(Exception):
    lines_before: int
    cause: str


def _decode(decoder: io.IncrementalNewlineDecoder, chunk: bytes, encoding: str) -> bytes:
    """The next chunk as UTF-8. An empty chunk is the end."""
    state = decoder.getstate()
    try:
        # A BOM goes wherever it stands, because `cat` leaves one at the start of each file.
        data = decoder.decode(chunk, final=not chunk).replace("\ufeff", "").encode()
    except UnicodeError as error:
        good, cause = "", str(error)
        if isinstance(error, UnicodeDecodeError):
            decoder.setstate(state)
            good_bytes = max(len(chunk) - (len(error.object) - error.start), 0)
            good, cause = decoder.decode(chunk[:good_bytes]), f"byte 0x{error.object[error.start]:02x}"
        _refuse_nul(good.encode(errors="replace"))  # of two faults, the first is named
        raise _NotText(
            good.count("\n") + (decoder.getstate()[1] & 1),  # the low bit is a CR held back
            f"not {encoding} text ({cause}); name its encoding with --encoding, or pass --errors replace",
        ) from None
    _refuse_nul(data)
    return data


def _refuse_nul(data: bytes) -> None:
    if (nul := data.find(0)) >= 0:
        raise _NotText(
            data.count(b"\n", 0, nul),
            "NUL in text; for UTF-16 pass --encoding utf-16-le or utf-16-be, and leave binary files out",
        )
