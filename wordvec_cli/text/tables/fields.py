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
    shown = [quoted(name) for name in list(names)[:_LISTED_CHARACTERS]]
    while sum(map(len, shown)) > _LISTED_CHARACTERS:
        shown.pop()
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return f"its fields are {', '.join(shown)}{more}"
