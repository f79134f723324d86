"""What the readers of all kinds of table share: the request for fields, its conditions, and the batches."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Flags
from wordvec_cli.core.messages import WordvecError, log, quoted, quoted_list
from wordvec_cli.core.options.corpus import TextOptions, parse_condition

MAX_ROW_BYTES = 256 << 20
ROW_TOO_LONG = f"longer than {MAX_ROW_BYTES >> 20} MB, the limit"

_LISTED_CHARACTERS = 500

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    **{"=": operator.eq, "==": operator.eq, "!=": operator.ne},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,9})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_KINDS = {Decimal: "a number", datetime: "a date in the form 2024-12-31"}


class Batch(NamedTuple):
    """Some rows of a table, as a column for each field that was asked for."""

    size: int
    columns: dict[str, Any]


class Request(NamedTuple):
    """The fields to read from the table `label`. `flags` has the flag that asked for each of them.

    The table need not have its `partitions`, whose values come from the names of its folders.
    """

    label: str
    flags: Mapping[str, str]
    text: TextOptions
    partitions: Collection[str] = ()

    def find(self, present: Collection[str]) -> dict[str, str]:
        """The table's own name for each field that it has."""
        return {name: own for name in self.flags if (own := own_name(name, present)) is not None}

    def missing(self, present: Collection[str]) -> list[str]:
        return [name for name in self.flags if name not in {*self.find(present), *self.partitions}]

    def require(self, present: Collection[str], advice: str = "") -> dict[str, str]:
        """As `find`, but a missing or repeated field is an error."""
        for name in self.missing(present):
            raise WordvecError(
                f"{self.label}: has no field {quoted(name)} for {self.flags[name]}; {listed(present)}{advice}"
            )
        found = self.find(present)
        if repeated := [own for own in found.values() if list(present).count(own) > 1]:
            raise WordvecError(f"{self.label}: has two fields named {quoted(repeated[0])}; rename one")
        return found

    def broken(self, row: int, cause: object, line: int | None = None) -> WordvecError:
        place = f"row {row}" if line in (None, row) else f"row {row} (line {line})"
        return WordvecError(f"{self.label}: {place}: {cause}")


def own_name(name: str, present: Collection[str]) -> str | None:
    """`name` if it is present, or else the one name that differs from it only in case or outer spaces."""
    if name in present:
        return name
    alike = [own for own in present if own.strip().casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def arrow_batch(table: Any, names: Mapping[str, str]) -> Batch:
    """The columns `names`, from `Request.find`, of a pyarrow table."""
    return Batch(len(table), {name: table[own].combine_chunks() for name, own in names.items()})


def listed(names: Collection[str]) -> str:
    """The part of a message that lists a table's fields."""
    if not names:
        return "no fields were found in it"
    return f"its fields are {quoted_list(names, _LISTED_CHARACTERS, _LISTED_CHARACTERS)}"


def _comparable(cell: str) -> Any:
    """A cell as an exact number or a time, if it is one, or else as trimmed text."""
    cell = cell.strip()
    if _NUMBER.fullmatch(cell):
        return Decimal(cell)
    if _DATE.match(cell):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(cell)
            return (time - (time.utcoffset() or timedelta())).replace(tzinfo=None)
    return cell.lower() if cell in ("True", "False", "TRUE", "FALSE") else cell


class Condition:
    """One `FIELD=VALUE`, or another comparison."""

    def __init__(self, written: str) -> None:
        self.field, sign, self._written_value = parse_condition(written)
        self._compare, self._value = _OPERATORS[sign], _comparable(self._written_value)
        self._is_ordering, self._may_warn = sign[0] in "<>", True

    def matches(self, cells: list[str], label: str) -> Flags:
        """Which cells of the table `label` meet the condition."""
        verdicts = {cell: self._holds(cell, label) for cell in dict.fromkeys(cells)}
        return np.fromiter(map(verdicts.__getitem__, cells), bool, len(cells))

    def _holds(self, cell: str, label: str) -> bool:
        value = _comparable(cell)
        if not self._is_ordering:
            return self._compare(value, self._value)
        if isinstance(self._value, str):
            return value != "" and self._compare(cell.strip(), self._written_value)
        if type(value) is type(self._value):
            return self._compare(value, self._value)
        if value != "" and self._may_warn:
            self._may_warn = False
            log.warning(
                f"{label}: {quoted(cell)} in {quoted(self.field)} is not {_KINDS[type(self._value)]}, "
                "so --where leaves out every row with such a value"
            )
        return False
