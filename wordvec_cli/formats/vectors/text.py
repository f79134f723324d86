"""Text vectors, a row a line: word2vec's, GloVe's with no header, and the projector's with no words.

A compiled parser takes regular blocks of lines, and a careful one the rest.
"""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.messages import log, quoted, tracked
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.vectors.rows import RowCollector, checked_vectors
from wordvec_cli.formats.vectors.source import HEAD_BYTES, Source, read_word_list
from wordvec_cli.streams.inputs import whole_lines

MAX_LINE_BYTES = HEAD_BYTES
# Below these sizes, plain Python is done before pyarrow or Numba has been imported.
_COMPILED_PARSER_BYTES = HEAD_BYTES // 2
_KERNEL_VALUES = 500_000
_COMPILED_PARSER_DIM = 2048  # past this, the cost of setting up each column outweighs the gain
# Each parser holds some megabytes, and more than these would only wait for the one that reads.
_MAX_PARSERS = 8


class Parsed(NamedTuple):
    """A block's rows, up to the `problem` if there is one. `unfinished`: the last row has no newline."""

    keys: Sequence[bytes]
    values: Floats
    lines: Sequence[int]
    problem: str | None = None
    unfinished: bool = False


def read(source: Source, top: int | None) -> WordVectors:
    header, dim = source.header, source.dim
    if source.format == "projector":
        source.check_shape(1, dim)
        values = bytearray()  # It grows in place, where joining the blocks would hold them twice.
        for parsed in parse_blocks(source, 0, dim, keyed=False):
            values += parsed.values.tobytes()
        matrix = np.frombuffer(values, np.float32).reshape(-1, dim)
        return checked_vectors(source, read_word_list(source, len(matrix))[:top], matrix[:top])
    expected = min(header.rows, (source.size or 0) // (2 * dim)) if header else 0
    rows = RowCollector(source, dim, "line", top, expected)
    for parsed in parse_blocks(source, header.end if header else 0, dim):
        rows.add(parsed.keys, parsed.values.view, parsed.lines)
        if rows.full:
            break
    else:
        if header:
            # Stanford's header leaves out the row that it adds for unknown words.
            rows.check_count(header.rows + (len(rows) == header.rows + 1 and rows.words[-1] == "<unk>"))
    return rows.vectors()


def parse_blocks(source: Source, start: int, dim: int, *, keyed: bool = True) -> Iterator[Parsed]:
    """Parse blocks of lines on all cores. A bad line is an error only after the rows before it."""
    worth_it = keyed and len(source.head) >= _COMPILED_PARSER_BYTES and dim <= _COMPILED_PARSER_DIM

    def parse(numbered: tuple[bytes, range]) -> Parsed:
        block, lines = numbered
        compiled = parse_compiled(block, lines, dim) if worth_it else None
        return compiled or parse_lines(block, lines, dim, keyed=keyed, spaced=source.options.spaced_words)

    for parsed in ordered_map(parse, _whole_lines(source, start), min(source.threads, _MAX_PARSERS)):
        yield parsed
        if parsed.problem:
            raise source.error(parsed.problem)
        if parsed.unfinished:
            log.warning(f"{source.label}: the last line has no newline, so the file may be cut short")


def _whole_lines(source: Source, start: int) -> Iterator[tuple[bytes, range]]:
    """Return blocks of whole lines, undecoded: only their words are text, and a CR may be part of one."""
    if not start and source.head.startswith(codecs.BOM_UTF8):
        start = len(codecs.BOM_UTF8)
    line_end = b"\n" if b"\n" in source.head else b"\r"
    blocks = source.blocks(start)
    if line_end != b"\n":
        blocks = (block.replace(line_end, b"\n") for block in blocks)
    first_line = source.head.count(line_end, 0, start) + 1
    return whole_lines(blocks, source.label, MAX_LINE_BYTES, "check that this is a vector file", first_line)


def write(stream: BinaryIO, keys: list[bytes], matrix: Floats, options: WriteOptions, threads: int) -> None:
    """Write a line for each row, with the values as `%g` would."""
    separator, digits = b"\t" if options.format == "projector" else b" ", options.digits
    prefixes = [b""] * len(keys) if options.format == "projector" else [key + b" " for key in keys]
    if matrix.size < _KERNEL_VALUES:
        template = b"%b" + separator.join([b"%%.%dg" % digits] * matrix.shape[1]) + b"\n"
        for prefix, row in zip(prefixes, matrix, strict=True):
            stream.write(template % (prefix, *row.tolist()))
        return

    from wordvec_cli.kernels.text.decimal_text import format_rows

    def render(rows: slice) -> memoryview:
        return format_rows(prefixes[rows], matrix[rows], separator, digits)

    ranges = row_ranges(*matrix.shape)
    stream.writelines(tracked("writing", ordered_map(render, ranges, threads), "parts", len(ranges)))


class _BadLine(Exception):
    advice = ""


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field


def parse_lines(block: bytes, lines: range, dim: int, *, keyed: bool = True, spaced: bool = False) -> Parsed:
    """Parse a line at a time. With `spaced`, extra fields belong to the word even if they are numbers."""
    keys, numbers, problem = [], [], None
    values = []
    for number, line in zip(lines, block.split(b"\n"), strict=False):
        if not line.strip():
            continue
        try:
            key, row = _parse_line(line, dim, spaced) if keyed else _parse_bare_line(line, dim)
        except _BadLine as cause:
            cut = number == lines[-1] and not block.endswith(b"\n")
            remedy = "the file looks cut short" if cut and not cause.advice else "correct or remove it"
            problem = f"line {number}: {cause}; {remedy}{cause.advice}"
            break
        keys.append(key)
        numbers.append(number)
        values.append(row)
    with np.errstate(over="ignore"):  # infinities are reported later, with their word
        matrix = np.array(values, np.float32).reshape(-1, dim)
    return Parsed(keys, matrix, numbers, problem, bool(keys) and not block.endswith(b"\n"))


def _parse_line(line: bytes, dim: int, spaced: bool) -> tuple[bytes, list[float]]:
    fields = line.rsplit(None, dim)
    if len(fields) > dim:
        before = fields.pop(0)
        key, words = before.lstrip(b" \t\r"), before.split()
        if len(words) > 1 and not _is_phrase(words, key, line[len(before) :], spaced):
            fault = _miscounted(line, dim)
            if b"\t" not in key:
                fault.advice = f" or, if the word is {quoted(key)}, give --spaced-words"
            raise fault
    elif len(fields) == dim and line[:1].isspace() and is_number(fields[0]):
        key = line[: -len(line.lstrip())].strip(b" \t\r")  # empty, or a form feed: a word to word2vec.c
    else:
        raise _miscounted(line, dim)
    return key, _numbers(fields, has_underscore=line.count(b"_") > key.count(b"_"))


def _parse_bare_line(line: bytes, dim: int) -> tuple[bytes, list[float]]:
    if len(fields := line.split()) != dim:
        raise _BadLine(f"expected {dim} values, found {len(fields)}")
    return b"", _numbers(fields, has_underscore=b"_" in line)


def _numbers(fields: list[bytes], has_underscore: bool) -> list[float]:
    """Parse values. `has_underscore` makes that fail, since Python would read 1_0 as 10."""
    if not has_underscore:
        with suppress(ValueError):
            return list(map(float, fields))
    bad = next(field for field in fields if not is_number(field))
    hint = " (decimals need a point, not a comma)" if is_number(bad.replace(b",", b".")) else ""
    raise _BadLine(f"{quoted(bad)} is not a number{hint}")


def _is_phrase(words: list[bytes], key: bytes, values: bytes, spaced: bool) -> bool:
    """Tell whether extra fields are a key with spaces, rather than extra values or two rows run together."""
    if b"\t" in key:
        return False
    if spaced or values.startswith(b"\t"):
        return True
    return not is_number(words[-1]) and sum(map(is_number, words[1:])) < len(values.split())


def _miscounted(line: bytes, dim: int) -> _BadLine:
    return _BadLine(f"expected {dim + 1} fields (a word and {dim} values), found {len(line.split())}")


def parse_compiled(block: bytes, lines: range, dim: int) -> Parsed | None:
    """Parse a block whose lines are all laid out alike, without the GIL. None if they are not."""
    import pyarrow
    from pyarrow import csv

    if not block.endswith(b"\n") or block.startswith(codecs.BOM_UTF8):  # pyarrow would drop a word's BOM
        return None
    first = block[: block.index(b"\n")].removesuffix(b"\r")
    separator = "\t" if b"\t" in first else " "
    if separator == "\t" and first.count(b"\t") < dim:  # a tab after the word, then spaces
        block, separator = block.replace(b"\t", b" "), " "
    pool = pyarrow.system_memory_pool()  # the default pool holds on to tens of megabytes a thread
    options = _csv_options(dim, separator, first[-1:].isspace())
    try:
        table = csv.read_csv(pyarrow.py_buffer(block), *options, pool)
        (batch,) = table.to_batches()
        values = np.asarray(batch.select(range(1, dim + 1)).to_tensor(memory_pool=pool))
    except (pyarrow.ArrowInvalid, pyarrow.ArrowTypeError, ValueError):
        return None
    keys = batch.column(0).to_pylist()
    if len(keys) != len(lines) or b" ".join(keys).split() != keys:  # whitespace needs the careful parser
        return None
    return Parsed(keys, values, lines)


@cache
def _csv_options(dim: int, separator: str, trailing_separator: bool) -> tuple[Any, Any, Any]:
    import pyarrow
    from pyarrow import csv

    types = [pyarrow.binary(), *[pyarrow.float32()] * dim, *[pyarrow.null()] * trailing_separator]
    columns = {str(column): kind for column, kind in enumerate(types)}
    return (
        csv.ReadOptions(column_names=list(columns), use_threads=False, block_size=1 << 26),
        csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=columns, null_values=[""]),
    )


def visible_labels(words: list[str], label: str) -> list[str]:
    """Spell out blank words, as `U+00A0`. The projector would skip them, and shift all later labels."""
    blank = [row for row, word in enumerate(words) if word and not word.replace("\ufeff", "").strip()]
    labels = list(words)
    for row in blank:
        labels[row] = "".join(f"U+{ord(char):04X}" for char in words[row])
    if blank:
        log.warning(
            f"{label}: the projector skips blank words, so they are spelled out, as {labels[blank[0]]}"
        )
    return labels
