"""The three kinds of row in the table of a comparison, and their columns."""

from typing import Any, NamedTuple

from wordvec_cli.compare.permutation import SIGNIFICANT
from wordvec_cli.core.arrays import Doubles

_ABSENT = 0.05  # of a word's highest rate
_PREFIXES = {"counts": "count", "rates": "rate", "neighbors": "neighbors"}


class WordChange(NamedTuple):
    """How one word's use differs between two corpora."""

    word: str
    change: float
    p: float
    q: float
    count_a: int
    count_b: int
    neighbors_a: list[str]
    neighbors_b: list[str]


class WordHistory(NamedTuple):
    """How one word's use differs among three eras or more. `when` is the era in which it shifts most."""

    word: str
    change: float
    p: float
    q: float
    when: str
    counts: dict[str, int]
    neighbors: dict[str, list[str]]


class WordFrequency(NamedTuple):
    """How one word's frequency differs. `rates` are per million tokens, and highest in the era `peak`."""

    word: str
    change: float
    p: float
    q: float
    trend: str
    peak: str
    counts: dict[str, int]
    rates: dict[str, float]
    neighbors: dict[str, list[str]]


Row = WordChange | WordHistory | WordFrequency


def column_keys(names: list[str]) -> list[str]:
    """Return what ends the names of each era's columns."""
    return ["a", "b"] if len(names) == 2 else names


def table_row(
    figures: tuple[str, float, float, float],
    names: list[str],
    counts: list[int],
    neighbors: list[list[str]],
    when: int,
    rates: Doubles | None,
) -> Row:
    """Build a row from its word, change, p and q. `rates` are given only for a test of frequency."""

    def by_era(values: list[Any]) -> dict[str, Any]:
        return dict(zip(column_keys(names), values, strict=True))

    if rates is not None:
        trend, peak = _trend(rates) if figures[3] < SIGNIFICANT else "", names[rates.argmax()]
        return WordFrequency(*figures, trend, peak, by_era(counts), by_era(rates.tolist()), by_era(neighbors))
    if len(names) == 2:
        return WordChange(*figures, counts[0], counts[1], neighbors[0], neighbors[1])
    return WordHistory(*figures, names[when], by_era(counts), by_era(neighbors))


def _trend(rates: Doubles) -> str:
    arrived, vanished = rates[[0, -1]] < _ABSENT * rates.max()
    if arrived or vanished:
        return "came and went" if arrived and vanished else "arrived" if arrived else "vanished"
    if rates.max() > 2 * rates[[0, -1]].max():
        return "rose and fell"
    return "rose" if rates[-1] > rates[0] else "fell"


def columns(row: Row) -> dict[str, Any]:
    """Return a row's values by column, with a column for each era in place of each dict."""
    flat: dict[str, Any] = {}
    for name, value in row._asdict().items():
        prefix = _PREFIXES.get(name)
        flat |= {f"{prefix}_{era}": own for era, own in value.items()} if prefix else {name: value}
    return flat


def cell(column: str, value: Any) -> str:
    """Return a value as a table shows it."""
    if isinstance(value, float):
        return format(value, {"change": ".4f", "p": ".3g", "q": ".3g"}.get(column, ".1f"))
    if column.startswith("quotes_"):
        return " | ".join(f"{quote.text} [{quote.source}]" for quote in value)
    return " ".join(value) if isinstance(value, list) else str(value)
