"""word2vec text and GloVe text: a word and its values on each line, with or without a header."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.report import log, progress
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.meta import Meta
from wordvec_cli.formats.vectors.lines import Parsed, parse_compiled, parse_lines
from wordvec_cli.formats.vectors.rows import RowCollector
from wordvec_cli.formats.vectors.source import HEAD_BYTES, Detected, Source
from wordvec_cli.streams.decoding import whole_lines

MAX_LINE_BYTES = HEAD_BYTES
# Below these sizes, plain Python is done before pyarrow or Numba has been imported.
_COMPILED_PARSER_BYTES = HEAD_BYTES // 2
_KERNEL_VALUES = 500_000
_COMPILED_PARSER_DIM = 2048  # past this, the cost of setting up each column outweighs the gain
# Each parser holds some megabytes, and more than these would only wait for the one that reads.
_MAX_PARSERS = 8


def read(source: Source, found: Detected, meta: Meta, top: int | None) -> WordVectors:
    _, header, dim = found
    expected = min(header.rows, (source.size or 0) // (2 * dim)) if header else 0
    rows = RowCollector(source, dim, "line", top, expected)
    for parsed in parse_blocks(source, header.end if header else 0, dim):
        rows.add(parsed.keys, parsed.values.view, parsed.lines)
        if rows.full:
            break
    else:
        if header:
            # Stanford's header leaves out the row that it adds for unknown words.
            rows.check_count(header.rows + (len(rows) == header.rows + 1 and rows.last_word == "<unk>"))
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
    write_lines(stream, [key + b" " for key in keys], matrix, b" ", options.digits, threads)


def write_lines(
    stream: BinaryIO, prefixes: list[bytes], matrix: Floats, separator: bytes, digits: int, threads: int
) -> None:
    """Write each row after its prefix, the values as `%g` would."""
    if matrix.size < _KERNEL_VALUES:
        template = b"%b" + separator.join([b"%%.%dg" % digits] * matrix.shape[1]) + b"\n"
        stream.writelines(
            template % (prefix, *row.tolist()) for prefix, row in zip(prefixes, matrix, strict=True)
        )
        return

    from wordvec_cli.kernels.text.decimal_text import format_rows

    def render(rows: slice) -> memoryview:
        return format_rows(prefixes[rows], matrix[rows], separator, digits)

    ranges = row_ranges(*matrix.shape)
    with progress("writing", len(matrix), "words") as advance:
        for rows, text in zip(ranges, ordered_map(render, ranges, threads), strict=True):
            stream.write(text)
            advance(rows.stop - rows.start)
