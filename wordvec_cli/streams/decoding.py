"""Decodes every text input, and cuts it at line ends."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Protocol

import numpy as np

from wordvec_cli.core.errors import WordvecError


class Encoding(Protocol):
    """Any options that hold `--encoding` and `--errors`."""

    @property
    def encoding(self) -> str: ...

    @property
    def errors(self) -> str: ...


def count_byte(data: bytes, byte: str) -> int:
    """Count one ASCII character, several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(byte)))


def decoded(
    chunks: Iterable[bytes],
    label: str,
    options: Encoding | None = None,
    first_line: int = 1,
    *,
    errors: str = "strict",
    keep_boms: bool = False,
) -> Iterator[bytes]:
    """Yield the chunks as UTF-8 in which every line ends in LF. A NUL or a bad byte is an error.

    Without `options` the input must be UTF-8, and `errors` handles bad bytes. Byte-order marks are dropped
    wherever they stand, because `cat` leaves one at the start of each file.
    """
    encoding = options.encoding if options else "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)(options.errors if options else errors)
    remedy = "name its encoding with --encoding, or pass --errors replace" if options else "save it as UTF-8"
    line, after_return, line_is_open = first_line, False, False
    for chunk in chain(filter(None, chunks), [b""]):
        data, cause = _until_bad_byte(decoder, chunk, keep_boms)
        fault = cause and f"not {encoding if options else 'UTF-8'} text ({cause}); {remedy}"
        if (nul := data.find(0)) >= 0:
            advice = "for UTF-16 pass --encoding utf-16-le or utf-16-be" if options else remedy
            data, fault = data[:nul], f"a NUL byte, as in UTF-16 or a binary file; {advice}"
        if data:
            # A CR ends its line at once, so that a query is answered before it is known whether LF follows.
            data, after_return = data.removeprefix(b"\n") if after_return else data, data.endswith(b"\r")
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
        if data:
            line, line_is_open = line + count_byte(data, "\n"), not data.endswith(b"\n")
            yield data
        if fault:
            raise WordvecError(f"{label}: line {line}: {fault}")
    if line_is_open:
        yield b"\n"


def _until_bad_byte(decoder: codecs.IncrementalDecoder, chunk: bytes, keep_boms: bool) -> tuple[bytes, str]:
    """Return the chunk as UTF-8 up to its first bad byte, and what is wrong there. An empty chunk is last."""
    state = decoder.getstate()
    try:
        text = decoder.decode(chunk, final=not chunk)
        return (text if keep_boms else text.replace("\ufeff", "")).encode(), ""
    except UnicodeDecodeError as error:
        decoder.setstate(state)
        good = chunk[: max(len(chunk) - (len(error.object) - error.start), 0)]
        text = decoder.decode(good) if good else ""
        return text.encode(errors="replace"), f"byte 0x{error.object[error.start]:02x}"
    except UnicodeError as error:
        return b"", str(error)


def whole_lines(
    chunks: Iterable[bytes], label: str, max_bytes: int, remedy: str, line: int = 1
) -> Iterator[tuple[bytes, range]]:
    """Yield blocks that end where a line does, or where the input does, each with its lines' numbers."""
    rest = b""
    for chunk in chunks:
        if end := chunk.rfind(b"\n") + 1:
            whole, rest = rest + memoryview(chunk)[:end], chunk[end:]
            numbers = range(line, line + count_byte(whole, "\n"))
            yield whole, numbers
            line = numbers.stop
        elif len(rest := rest + chunk) > max_bytes:
            raise WordvecError(f"{label}: line {line}: longer than {max_bytes:,} bytes; {remedy}")
    if rest:
        yield rest, range(line, line + 1)
