"""Writes rows of float32 as decimal text, the way `%g` writes them."""

import numpy as np

from wordvec_cli.core.arrays import Bytes, Floats, Int64s
from wordvec_cli.kernels.jit import inline, kernel

_WIDEST_VALUE = len("-0.000123456789 ")
_ZERO, _POINT, _MINUS, _PLUS, _EXPONENT, _NEWLINE = b"0.-+e\n"
_LOWEST_POWER = -50
_POWERS = np.array([float(f"1e{power}") for power in range(_LOWEST_POWER, 60)])
_TEN = np.uint64(10)


def format_rows(prefixes: list[bytes], matrix: Floats, separator: bytes, digits: int) -> memoryview:
    """A line for each row of finite values: its prefix, then the values to `digits` (at most 9) digits."""
    joined = np.frombuffer(bytearray().join(prefixes), np.uint8)
    lengths = np.fromiter(map(len, prefixes), np.int64, len(prefixes))
    text = np.empty(len(joined) + (matrix.size + 1) * _WIDEST_VALUE, np.uint8)
    values = np.require(matrix, np.float32, ["C", "W", "A"])  # one array type, so one compilation
    return text[: _write_rows(joined, lengths, values, ord(separator), digits, text)].data


@kernel
def _write_rows(
    prefixes: Bytes, lengths: Int64s, matrix: Floats, separator: int, digits: int, text: Bytes
) -> int:
    at = taken = 0
    for row in range(matrix.shape[0]):
        for _ in range(lengths[row]):
            _put(text, at, prefixes[taken])
            at += 1
            taken += 1
        for column in range(matrix.shape[1]):
            at = _write_value(matrix[row, column], digits, text, at)
            _put(text, at, separator)
            at += 1
        _put(text, at - 1, _NEWLINE)
    return at


@inline
def _put(text: Bytes, at: int, byte: int) -> None:
    text[np.uint64(at)] = byte  # unsigned, or every store would test for a negative index


@inline
def _power(exponent: int) -> float:
    return _POWERS[np.uint64(exponent - _LOWEST_POWER)]  # type: ignore[no-any-return]


@inline
def _round(size: float, digits: int) -> tuple[int, int]:
    """The leading digits of a positive number as an integer, and the first one's power of ten."""
    binary_exponent = int(np.float64(size).view(np.int64) >> 52) - 1023
    exponent = (binary_exponent * 1233) >> 12  # times log10(2): right, or one too low
    exponent += size >= _power(exponent + 1)
    shift = digits - 1 - exponent
    # Powers of ten are exact where their inverses are not, and an exact tie must stay one.
    scaled = np.rint(size * _power(shift) if shift >= 0 else size / _power(-shift))
    if scaled >= _power(digits):
        return int(_power(digits - 1)), exponent + 1
    return int(scaled), exponent


@inline
def _write_digits(number: int, digits: int, text: Bytes, at: int) -> int:
    """Write `digits` digits, and return where they end without their trailing zeros."""
    rest = np.uint64(number)
    for place in range(digits - 1, -1, -1):
        _put(text, at + place, _ZERO + int(rest % _TEN))
        rest //= _TEN
    end = at + digits
    while text[np.uint64(end - 1)] == _ZERO:
        end -= 1
    return end


@inline
def _write_value(value: np.float32, digits: int, text: Bytes, at: int) -> int:
    _put(text, at, _MINUS)
    at += bool(np.float32(value).view(np.int32) < 0)
    # Zeros for `0.000123`. Writing them every time is quicker than counting them.
    for place in range(5):
        _put(text, at + place, _POINT if place == 1 else _ZERO)
    if value == 0:
        return at + 1
    number, exponent = _round(np.float64(abs(value)), digits)
    small = -4 <= exponent < 0
    end = _write_digits(number, digits, text, at + 1 - exponent * small)
    if small:
        return end

    plain = 0 <= exponent < digits
    point = at + 1 + exponent * plain
    for place in range(at, point):
        _put(text, place, text[np.uint64(place + 1)])
    _put(text, point, _POINT)
    if end <= point + 1:
        end = point
    if plain:
        return end
    _put(text, end, _EXPONENT)
    _put(text, end + 1, _MINUS if exponent < 0 else _PLUS)
    _put(text, end + 2, _ZERO + abs(exponent) // 10)
    _put(text, end + 3, _ZERO + abs(exponent) % 10)
    return end + 4
