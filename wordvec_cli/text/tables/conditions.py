"""The conditions of `--where`, which keep some of a table's rows."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Flags
from wordvec_cli.core.options.text import parse_condition
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import log

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    **{"=": operator.eq, "==": operator.eq, "!=": operator.ne},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,9})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_KINDS = {Decimal: "a number", datetime: "a date in the form 2024-12-31"}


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
