"""Converts a column's cells to text. A column is an Arrow array or a list of Python values."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from wordvec_cli.core.arrays import Flags, Int64s
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.core.spelling import ASCII_SPACE
from wordvec_cli.text.blocks import Lines

Converted = TypeVar("Converted")

_BOM = "\ufeff".encode()
# NUL joins the tokens at first, and then changes places with the whitespace inside them.
_SWAP_GAPS = bytes.maketrans(ASCII_SPACE.encode() + b"\0", bytes(len(ASCII_SPACE)) + b" ")
_ONE_TOKEN = bytes.maketrans(b"\t\n", b"  ")
# A list of strings or whole numbers, as pandas, NumPy or JSON writes it into a cell of text.
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++""")
_SAVED_LIST = re.compile(rf"\[(?:\s*+(?:{_ITEM.pattern}),?)*+\s*+\]")
_ESCAPE = re.compile(r"""\\(?:x[0-9a-f]{2}|u[0-9a-fA-F]{4}|U000[0-9a-f]{5}|[\\'"nrt])""")


class BadCell(Exception):
    """A cell that cannot be read as text. `index` is its position in the column."""

    index = 0


def simplified(column: Any) -> Any:
    """A column without the Arrow types that Python would be slow to convert, or would convert inexactly."""
    if isinstance(column, list):
        return column
    kind = str(column.type)
    if kind.startswith("dictionary"):
        return simplified(column.dictionary_decode())
    if kind.startswith(("int", "uint", "float", "string_view", "timestamp[ns", "time64[ns", "duration[ns")):
        column = column.cast("large_string")
    if kind.startswith("time") and "[ns" in kind:
        import pyarrow.compute as pc

        return pc.replace_substring(column, ".000000000", "")
    return column


def chosen_cells(column: Any, is_chosen: Flags) -> Any:
    rows = np.flatnonzero(is_chosen)
    if isinstance(column, list):
        return [column[row] for row in rows.tolist()]
    return column.take(arrow_numbers(rows))


def column_texts(column: Any, text: TextOptions) -> list[str]:
    """Each cell as a string. A missing one is empty."""
    return _convert_each(column, _cell_text, text)


def column_strings(column: Any, text: TextOptions) -> Any:
    """As `column_texts`, in an Arrow array, where a cell may still be missing."""
    if not isinstance(column, list) and _is_valid_strings(column):
        return column
    cells = _convert_each(column, lambda value, text: _encoded([_cell_text(value, text)], text), text)
    return arrow_strings(Lines(b"".join(cells), np.cumsum(list(map(len, cells)))))


def column_lines(column: Any, text: TextOptions) -> Lines:
    """The cells in the form that a block holds, with a line end after each."""
    if _holds_saved_lists(column):
        column = _convert_each(column, _parsed_list, text)
    lines = _plain_token_lines(column, text) if isinstance(column, list) else _arrow_lines(column, text)
    if lines is None:
        cells = _convert_each(column, _cell_bytes, text)
        lines = Lines(b"\n".join([*cells, b""]), np.cumsum([len(cell) + 1 for cell in cells], dtype=np.int64))
    return lines


def side_by_side(columns: Sequence[Lines]) -> Lines:
    """Several columns as one, in which each row has its cells one after another."""
    if len(columns) == 1:
        return columns[0]
    import pyarrow.compute as pc  # It is slow to load, and one field of text seldom needs it.

    return string_bytes(pc.binary_join_element_wise(*map(arrow_strings, columns), _arrow_string("")))


def arrow_strings(lines: Lines) -> Any:
    """An Arrow array of the lines. `pyarrow.array` would import pandas, which takes longer than most runs."""
    import pyarrow as pa

    buffers = [None, pa.py_buffer(np.append(0, lines.stops)), pa.py_buffer(lines.data)]
    return pa.Array.from_buffers(pa.large_string(), len(lines.stops), buffers)


def arrow_numbers(numbers: Int64s) -> Any:
    import pyarrow as pa

    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers)])


def string_bytes(strings: Any) -> Lines:
    """The bytes of an Arrow array of strings, and where each string ends."""
    _, offsets, data = strings.buffers()
    width = np.int64 if strings.type == "large_string" else np.int32
    edges: Int64s = np.frombuffer(offsets, width)[strings.offset :][: len(strings) + 1].astype(np.int64)
    return Lines(bytes(memoryview(data or b"")[edges[0] : edges[-1]]), edges[1:] - edges[0])


def _arrow_string(value: str) -> Any:
    return arrow_strings(Lines(value.encode(), np.array([len(value.encode())])))[0]


def _is_string(kind: Any) -> bool:
    return kind in ("string", "large_string")


def _is_valid_strings(column: Any) -> bool:
    """Whether an Arrow array holds strings that are really UTF-8."""
    try:
        column.validate(full=True)
    except ValueError:
        return False
    return _is_string(column.type)


def _holds_saved_lists(column: Any) -> bool:
    """Whether the first cell that has text is a list written out, such as `['a', 'b']`."""
    if not isinstance(column, list):
        column = (cell.as_buffer() for cell in column) if _is_string(column.type) else ()
        column = (cell.to_pybytes().decode(errors="replace") for cell in column if cell is not None)
    first = next((cell for cell in column if isinstance(cell, list) or (isinstance(cell, str) and cell)), "")
    return isinstance(first, str) and bool(_SAVED_LIST.fullmatch(first))


def _parsed_list(value: Any, text: TextOptions) -> Any:
    """The items of a list that was written out. They are matched as text, and nothing is evaluated."""
    if not isinstance(value, str) or not _SAVED_LIST.fullmatch(value):
        return value
    items = [item[1:-1] if item[0] in "'\"" else item for item in _ITEM.findall(value)]
    if "\\" not in value:
        return items
    items = [_ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), item) for item in items]
    # JSON writes a character beyond U+FFFF as two escapes.
    return [item.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass") for item in items]


def _is_one_token(text: TextOptions) -> bool:
    """Whether a cell of text is one token, as it is in a group unless a tokeniser is named."""
    return text.group_by is not None and text.delimiter == "\t"


def _arrow_lines(column: Any, text: TextOptions) -> Lines | None:
    """Convert a whole Arrow array at once, or return None if its cells need Python."""
    import pyarrow as pa

    from wordvec_cli.kernels.text.splitting import end_lines

    if is_list := pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        column = _joined_lists(column, text)
    if column is None or not _is_valid_strings(column):
        return None
    if column.null_count:  # A missing cell may hide bytes.
        column = column.cast("large_string").fill_null(_arrow_string(""))
    data, stops = string_bytes(column)
    data = data.translate(_ONE_TOKEN) if _is_one_token(text) and not is_list else data
    if b"\r" in data or b"\0" in data or (_BOM[:1] in data and _BOM in data):
        return None
    out = np.empty(len(data) + len(stops), np.uint8)
    end_lines(np.frombuffer(data, np.uint8), np.append(0, stops), out)
    return Lines(out.tobytes(), stops + np.arange(1, len(stops) + 1))


def _joined_lists(column: Any, text: TextOptions) -> Any:
    """Each list of tokens as one string, or None if a token is missing or holds whitespace."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if not (_is_string(column.type.value_type) or pa.types.is_integer(column.type.value_type)):
        return None
    column = column.cast(pa.large_list(pa.large_string()))
    tokens = column.flatten()
    if tokens.null_count or (np.frombuffer(string_bytes(tokens).data, np.uint8) <= ord(" ")).any():
        return None
    return pc.binary_join(column, _arrow_string(text.delimiter or " "))


def _plain_token_lines(rows: list[Any], text: TextOptions) -> Lines | None:
    """Join lists of tokens all at once, or return None unless every token is a string without whitespace."""
    if text.delimiter or set(map(type, rows)) != {list}:
        return None
    try:
        data = "\n".join([*map(" ".join, rows), ""]).encode()
    except (TypeError, UnicodeError):
        return None
    codes = np.frombuffer(data, np.uint8)
    separators = sum(map(len, rows)) + rows.count([])
    if np.count_nonzero(codes <= ord(" ")) != separators or (_BOM[:1] in data and _BOM in data):
        return None
    return Lines(data, np.flatnonzero(codes == ord("\n")) + 1)


def _convert_each(
    column: Any, convert: Callable[[Any, TextOptions], Converted], text: TextOptions
) -> list[Converted]:
    converted: list[Converted] = []
    try:
        for value in column if isinstance(column, list) else _python_values(column):
            converted.append(convert(value, text))
    except BadCell as fault:
        fault.index = len(converted)
        raise
    return converted


def _python_values(column: Any) -> Any:
    try:
        return column.to_pylist()
    except UnicodeError:  # As bytes, they are decoded one at a time, which finds the row.
        return column.cast("large_binary").to_pylist()
    except OverflowError:  # Python has no dates after the year 9999.
        return column.cast("large_string").to_pylist()


def _cell_text(value: Any, text: TextOptions) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bytes):
        try:
            return value.decode(text.encoding, text.errors)
        except UnicodeError:
            raise BadCell(f"not {text.encoding} text; pass --encoding or --errors replace") from None
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    if is_nan or type(value).__name__ in ("NAType", "NaTType"):
        return ""  # These are the missing values of pandas.
    if isinstance(value, list | dict | tuple):
        kind = "an object" if isinstance(value, dict) else "a list"
        raise BadCell(f"holds {kind} where text or a number is expected")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _cell_bytes(value: Any, text: TextOptions) -> bytes:
    if isinstance(value, bool | np.bool_):
        raise BadCell("holds true or false; name a field of text, or of lists of tokens")
    if not isinstance(value, list):
        data = _encoded([_cell_text(value, text)], text).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return data.translate(_ONE_TOKEN) if _is_one_token(text) else data
    tokens = [(token if type(token) is str else _token(token, text)).strip(ASCII_SPACE) for token in value]
    line = _encoded(tokens, text).translate(_SWAP_GAPS)
    return line.replace(b" ", text.delimiter.encode()) if text.delimiter else line


def _token(value: Any, text: TextOptions) -> str:
    is_float = isinstance(value, float | np.floating) and not np.isnan(value)
    if isinstance(value, bool) or (is_float and not value.is_integer()):
        raise BadCell(f"{value} is not a token; tokens are strings or whole numbers")
    return _cell_text(int(value) if is_float else value, text)  # pandas makes floats of integers with gaps.


def _encoded(parts: list[str], text: TextOptions) -> bytes:
    """The strings as UTF-8, with NUL between them."""
    joined = "\0".join(parts)
    if joined.count("\0") > max(len(parts) - 1, 0):
        raise BadCell("NUL in text; remove it")
    try:
        data = joined.encode()
    except UnicodeError:
        if text.errors == "strict":
            raise BadCell("holds half a character, a lone surrogate; pass --errors replace") from None
        data = joined.encode("utf-16-le", "surrogatepass").decode("utf-16-le", text.errors).encode()
    return data.replace(_BOM, b"")
