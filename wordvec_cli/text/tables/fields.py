"""What the readers of all kinds of table share: the request for fields, and the batches that answer it."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.quoting import quoted

MAX_ROW_BYTES = 256 << 20
ROW_TOO_LONG = f"longer than {MAX_ROW_BYTES >> 20} MB, the limit"

_LISTED_CHARACTERS = 500


class Batch(NamedTuple):
    """Some rows of a table, as a column for each field that was asked for."""

    size: int
    columns: dict[str, Any]


class Request(NamedTuple):
    """The fields to read from the table `label`. `flags` has the flag that asked for each of them."""

    label: str
    flags: Mapping[str, str]
    text: TextOptions

    def find(self, present: Collection[str]) -> dict[str, str]:
        """The table's own name for each field that it has."""
        return {name: name for name in self.flags if name in present}

    def missing(self, present: Collection[str]) -> list[str]:
        return [name for name in self.flags if name not in self.find(present)]

    def require(self, present: Collection[str], advice: str = "") -> dict[str, str]:
        """As `find`, but a missing field is an error."""
        for name in self.missing(present):
            raise WordvecError(
                f"{self.label}: has no field {quoted(name)} for {self.flags[name]}; {listed(present)}{advice}"
            )
        return self.find(present)

    def broken(self, row: int, cause: object, line: int | None = None) -> WordvecError:
        place = f"row {row}" if line in (None, row) else f"row {row} (line {line})"
        return WordvecError(f"{self.label}: {place}: {cause}")


def arrow_batch(table: Any, names: Mapping[str, str]) -> Batch:
    """The columns `names`, from `Request.find`, of a pyarrow table."""
    return Batch(len(table), {name: table[own].combine_chunks() for name, own in names.items()})


def listed(names: Collection[str]) -> str:
    """The part of a message that lists a table's fields."""
    if not names:
        return "no fields were found in it"
    shown = [quoted(name) for name in list(names)[:_LISTED_CHARACTERS]]
    while sum(map(len, shown)) > _LISTED_CHARACTERS:
        shown.pop()
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return f"its fields are {', '.join(shown)}{more}"
