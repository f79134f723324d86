"""Reads any vector file: tells the formats apart by content, and checks the file against its metadata."""

import codecs
import importlib
import os
import re
import struct
from collections import Counter
from itertools import chain, islice, takewhile
from types import ModuleType

from wordvec_cli.core.messages import WordvecError, log, quoted
from wordvec_cli.core.options.vector_files import FORMATS, SUFFIXES
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.meta import checked_against_words, read_meta
from wordvec_cli.formats.vectors.source import HEAD_BYTES, Header, Source, find_header, word_list_path
from wordvec_cli.streams import PathLike, format_suffix, meta_path

_SAMPLE_LINES = 16
_HEADERLESS = ("glove", "projector")
_MISSPELT_NUMBER = re.compile(rb"[^\0-\x1f\d]*+\d[^\0-\x1f]*+")
_NOT_TEXT = re.compile("[\x00-\x1f\x7f\ufffd]")
_LINE = re.compile(rb"\S[^\r\n]*")
_NUMERAL = re.compile(rb"[-+]?(?:[\d.,]++(?:e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_C_DOUBLE = re.compile(rb"-?\d+\.\d{6}")  # as printf's %lf writes it
_FORMATS = "word2vec text or binary, GloVe text, safetensors, or a fastText model"

# These describe one file. The other keys describe the vectors, and follow them from file to file.
FILE_KEYS = {"meta_version", "kind", "written_by", "format", "words", "dim", "digits", "words_sha256"}


class NotVectors(WordvecError):
    """A file of another kind, as opposed to damaged vectors."""

    def __init__(self, label: str, cause: str) -> None:
        super().__init__(f"{label}: {cause}")
        self.cause = cause


def detect(source: Source, expected: str | None) -> tuple[str, Header | None, int]:
    """Find a file's format, header and dimension. `expected` decides only where content cannot."""
    for name, kind in FORMATS.items():
        if kind.magic and re.match(kind.magic, source.head, re.DOTALL):
            return name, None, 0
    source.recode_wide_text()
    header = find_header(source.head)
    two_columns = all(len(fields) == 2 for fields in _sample(source.head))
    if expected not in _HEADERLESS and is_word_counts(source.head):
        raise NotVectors(
            source.label, "holds words and counts, as a vocabulary does; give the trained vectors"
        )
    if header and not (two_columns and expected in _HEADERLESS):
        source.check_shape(header.rows, header.dim)
        if _is_binary(source.head[header.end :], expected == "binary"):
            return "binary", header, header.dim
        return "text", header, _text_dim(source, header)
    return _detect_headerless(source, expected)


def _text_dim(source: Source, header: Header) -> int:
    """Return the header's dimension, unless Stanford's `-model 0` put two vectors on each line."""
    lines, dim = _sample(source.head[header.end :]), 2 * header.dim + 2
    is_doubled = (len(line) == dim + 1 and all(map(_C_DOUBLE.fullmatch, line[1:])) for line in lines)
    if len(lines) < 2 or not all(is_doubled):
        return header.dim
    source.check_shape(header.rows, dim)
    log.warning(
        f"{source.label}: the header says {header.dim} dimensions, but lines have {dim} values, as when "
        "Stanford's glove writes both vectors and biases; all are read; for the sum, rerun it with -model 2"
    )
    return dim


def _sample(data: bytes) -> list[list[bytes]]:
    """Return the fields of the first lines, leaving out blank ones and one that may have been cut."""
    lines = list(islice(_LINE.finditer(data.removeprefix(codecs.BOM_UTF8)), _SAMPLE_LINES))
    if len(lines) > 1 and lines[-1].end() > HEAD_BYTES // 2:
        lines.pop()
    return [line[0].split() for line in lines]


def is_word_counts(head: bytes) -> bool:
    """Tell whether the lines are mostly a word and a whole number each."""
    lines = _sample(head)
    counts = sum(len(fields) == 2 and fields[1].isdigit() for fields in lines)
    if header := find_header(head):  # or else a vocabulary whose first word is a number
        return header.dim > 1 and counts == len(lines) > 2
    return 2 * counts > len(lines)


def _is_binary(body: bytes, expected: bool) -> bool:
    """Tell binary rows from text: raw floats hardly ever end a line with a number, or stay printable."""
    lines = _sample(body)
    numeric = [len(fields) > 1 and _NUMERAL.fullmatch(fields[-1]) is not None for fields in lines]
    if 2 * sum(numeric) > len(numeric) or not body.strip():
        return False
    text = b"".join(chain(*lines)).decode(errors="replace")
    return _NOT_TEXT.search(text) is not None or (expected and not any(numeric))


def _detect_headerless(source: Source, expected: str | None) -> tuple[str, None, int]:
    from wordvec_cli.formats.vectors.text import is_number

    lines = _sample(source.head)
    if not lines:
        raise source.error("is empty; check the step that made it")
    firsts = [fields[0] for fields in lines]
    if expected == "projector" and all(map(is_number, firsts)):
        return "projector", None, len(lines[0])

    # The lines vote on the dimension, and a misspelt number counts, so that the parser can name the fault.
    def is_value(field: bytes) -> bool:
        return is_number(field) or _MISSPELT_NUMBER.fullmatch(field) is not None

    dims = Counter(len(list(takewhile(is_value, reversed(fields[1:])))) for fields in lines)
    dim = max(dims, key=lambda dim: (dims[dim], dim > 0))
    if source.options.spaced_words:  # the numbers that end a word look like values
        dim = min(filter(None, dims), default=0)
    if not dim:
        raise NotVectors(source.label, _other_kind(source.head))
    if expected != "glove":
        if dim == 1 and 2 * sum(len(fields) > 2 for fields in lines) > len(lines):
            raise NotVectors(source.label, f"holds several words and one number a line; give {_FORMATS}")
        if all(map(is_number, firsts)) and (b"." in b"".join(firsts) or len(set(firsts)) < len(firsts)):
            raise NotVectors(source.label, "holds numbers but no words; start each line with its word")
    source.check_shape(1, dim)
    return "glove", None, dim


def _other_kind(head: bytes) -> str:
    if re.match(rb"\x80[\x02-\x05]", head):
        return (
            "a Python pickle, such as gensim's save() writes, which wordvec never loads; "
            "export it with save_word2vec_format()"
        )
    if _is_raw_doubles(head):
        return "weights with no words, as in the .bin of Stanford's glove; use the .txt of -binary 0 or 2"
    if _is_old_fasttext(head):
        return "an old fastText model, with no magic number; use its .vec file, or train it again"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or re.match(rb"([\t-~]\0){4}", head):
        return "line 1: not UTF-8; if it is UTF-16, give --encoding utf-16"
    if b"\0" in head:
        return f"binary data, such as co-occurrences, but not vectors; give {_FORMATS}"
    if re.search(rb'\d"?[,;][ "]*-?\d[^a-df-z\n]*$', _sample(head)[-1][-1][-60:]):
        return "has commas or semicolons between its values; separate them by spaces or tabs"
    return f"line 1: not a word followed by numbers, so not a vector file; give {_FORMATS}"


def _is_raw_doubles(head: bytes) -> bool:
    """Tell whether the file is bare float64 weights. In co-occurrences, every other one is near zero."""
    values = struct.unpack_from(f"<{min(len(head) // 8, 64)}d", head)
    return len(values) >= 4 and all(1e-12 < abs(value) < 1e9 for value in values) and not head.isascii()


def _is_old_fasttext(head: bytes) -> bool:
    """Tell whether the file opens with fastText's training options, as models with no magic number do."""
    if len(head) < 32:
        return False
    *sizes, loss, model = struct.unpack_from("<8i", head)
    return all(0 <= size < 1 << 16 for size in sizes) and sizes[2] > 0 and 1 <= loss <= 3 and 1 <= model <= 3


def read_source(source: Source, top: int | None = None) -> WordVectors:
    source.meta = meta = read_meta(source.path, format=str, words=int, dim=int, tokenizer=dict) or {}
    meta_name = meta_path(source.path)
    if meta.get("kind", "vectors") != "vectors":
        raise source.error(
            f"not vectors: {meta_name} gives its kind as {quoted(meta['kind'])}; give the trained vectors, "
            "or delete that metadata file if it is out of date"
        )
    expected = meta.get("format") or _named_format(source.path)
    source.format, source.header, source.dim = detect(source, expected)
    vectors: WordVectors = format_module(source.format).read(source, top)
    if FORMATS[source.format].holds_meta:
        meta = dict(vectors.meta)
    else:
        words = meta.get("words", len(vectors))
        if (min(words, top or words), meta.get("dim", vectors.dim)) != (len(vectors), vectors.dim):
            raise source.error(
                f"has {len(vectors):,} words of {vectors.dim} dimensions, but {meta_name} says {words:,} of "
                f"{meta.get('dim', vectors.dim)}; get a whole copy or, after an edit, delete that file"
            )
        meta = checked_against_words(source.path, meta, vectors.words)
    return vectors.described({key: meta[key] for key in meta if key not in FILE_KEYS})


def format_module(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{FORMATS[name].module}")


def _named_format(path: PathLike) -> str | None:
    name = SUFFIXES.get(format_suffix(path))
    lacks_words = name and FORMATS[name].word_list and not os.path.exists(word_list_path(path, name))
    return None if lacks_words else name
