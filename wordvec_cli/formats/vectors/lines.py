"""Two parsers for lines of text vectors: a compiled one for regular blocks, a careful one for the rest."""

import codecs
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.quoting import quoted


class Parsed(NamedTuple):
    """A block's rows, up to the `problem` if there is one. `unfinished`: the last row has no newline."""

    keys: Sequence[bytes]
    values: Floats
    lines: Sequence[int]
    problem: str | None = None
    unfinished: bool = False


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
            problem = f"line {number}: {cause}; " + (
                "the file looks cut short"
                if cut and not cause.advice
                else f"correct or remove it{cause.advice}"
            )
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
    try:
        table = csv.read_csv(
            pyarrow.py_buffer(block), *_csv_options(dim, separator, first[-1:].isspace()), _memory_pool()
        )
        (batch,) = table.to_batches()
        values = np.asarray(batch.select(range(1, dim + 1)).to_tensor(memory_pool=_memory_pool()))
    except (pyarrow.ArrowInvalid, pyarrow.ArrowTypeError, ValueError):
        return None
    keys = batch.column(0).to_pylist()
    if len(keys) != len(lines) or b" ".join(keys).split() != keys:  # whitespace needs the careful parser
        return None
    return Parsed(keys, values, lines)


def _memory_pool() -> Any:
    import pyarrow

    return pyarrow.system_memory_pool()  # the default pool holds on to tens of megabytes a thread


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
