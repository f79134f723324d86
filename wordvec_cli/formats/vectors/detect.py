"""Tell vector formats apart by content, and say what a file is when it holds no vectors."""

import codecs
import re
import struct
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.formats.tensors import is_safetensors
from wordvec_cli.formats.vectors.header import Header, find_header
from wordvec_cli.formats.vectors.source import HEAD_BYTES, Source

FASTTEXT_MAGIC = b"\xba\x16O/"
_NUMPY_MAGIC = b"\x93NUMPY"
_SAMPLE_LINES = 16
_FORMATS = "word2vec text or binary, GloVe text, safetensors, or a fastText model"


class NotVectors(WordvecError):
    """A file of another kind, as opposed to damaged vectors."""


class Detected(NamedTuple):
    """`header` and `dim` are set for the formats that are read a row at a time."""

    format: str
    header: Header | None = None
    dim: int = 0


def detect(source: Source, expected: str | None) -> Detected:
    """`expected` is what the file's name or description suggests. It decides only where content cannot."""
    if is_safetensors(source.head):
        return Detected("safetensors")
    if source.head.startswith(FASTTEXT_MAGIC):
        return Detected("fasttext")
    if source.head.startswith(_NUMPY_MAGIC):
        return Detected("npy")
    source.recode_wide_text()
    if header := find_header(source.head):
        source.check_shape(header.rows, header.dim)
        binary = _is_binary(source.head[header.end :], expected == "binary")
        return Detected("binary" if binary else "text", header, header.dim)
    return _detect_headerless(source, expected)


def _sample(data: bytes, cut: bool) -> list[list[bytes]]:
    """The fields of the first lines that have any."""
    lines = [
        match[0] for match, _ in zip(re.finditer(rb"\S[^\r\n]*", data), range(_SAMPLE_LINES), strict=False)
    ]
    if cut and 1 < len(lines) < _SAMPLE_LINES:
        lines.pop()
    return [line.split() for line in lines]


def _is_binary(body: bytes, expected: bool) -> bool:
    number = re.compile(rb"[-+]?(?:[\d.,]+(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
    lines = _sample(body, cut=False)
    numeric = [len(fields) > 1 and number.fullmatch(fields[-1]) is not None for fields in lines]
    if 2 * sum(numeric) > len(numeric) or not lines:
        return False
    values = b"".join(field for fields in lines for field in fields[1:] or fields)
    return not values.isascii() or not values.decode().isprintable() or (expected and not any(numeric))


def _detect_headerless(source: Source, expected: str | None) -> Detected:
    from wordvec_cli.formats.vectors.lines import is_number

    head = source.head.removeprefix(codecs.BOM_UTF8)
    lines = _sample(head, cut=len(source.head) >= HEAD_BYTES)
    if not lines:
        raise source.error("is empty; check the step that made it")
    if expected == "projector" and all(is_number(field) for fields in lines for field in fields):
        return Detected("projector", dim=len(lines[0]))
    dims = Counter(len(list(takewhile(is_number, reversed(fields[1:])))) for fields in lines)
    dim = max(dims, key=lambda dim: (dims[dim], dim > 0))
    if not dim or (b"\0" in head[:64] and not is_number(lines[0][-1])):
        raise NotVectors(f"{source.label}: {_other_kind(head)}")
    if expected != "glove":
        if dim == 1 and all(fields[-1].isdigit() for fields in lines):
            raise NotVectors(
                f"{source.label}: holds words and counts, as a vocabulary does; give the trained vectors"
            )
        if dim == 1 and 2 * sum(len(fields) > 2 for fields in lines) > len(lines):
            raise NotVectors(f"{source.label}: holds pairs of words with a number each, not vectors")
        firsts = [fields[0] for fields in lines]
        if all(map(is_number, firsts)) and (b"." in b"".join(firsts) or len(set(firsts)) < len(firsts)):
            raise NotVectors(f"{source.label}: holds numbers but no words; start each line with its word")
    source.check_shape(1, dim)
    return Detected("glove", dim=dim)


def _other_kind(head: bytes) -> str:
    if re.match(rb"\x80[\x02-\x05]", head):
        return (
            "a Python pickle, such as gensim's save() writes, which wordvec never loads; "
            "export it with save_word2vec_format()"
        )
    if head.startswith(b"PK\x03\x04"):
        return "a zip archive; unpack it, or pipe one member in with: unzip -p ARCHIVE MEMBER"
    if _is_old_fasttext(head):
        return "a fastText model from before 2017, with no magic number; use its .vec file, or train it again"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or re.match(rb"([\t-~]\0){4}", head):
        return "line 1: not UTF-8; if it is UTF-16, give --encoding utf-16"
    if b"\0" in head:
        return f"binary data, such as co-occurrences, but not vectors; give {_FORMATS}"
    if re.match(rb"[^\n]*[,;] ?\"?-?\d[^\n]*[,;] ?\"?-?\d", head[:200]) or re.search(
        rb"\d[,;]-?\d", head[:200]
    ):
        return "line 1: has commas or semicolons; separate values by spaces or tabs, and use decimal points"
    return f"line 1: not a word followed by numbers, so not a vector file; give {_FORMATS}"


def _is_old_fasttext(head: bytes) -> bool:
    """Such a model opens with its training options."""
    if len(head) < 32:
        return False
    *sizes, loss, model = struct.unpack_from("<8i", head)
    return all(0 <= size < 1 << 16 for size in sizes) and sizes[2] > 0 and 1 <= loss <= 3 and 1 <= model <= 3
