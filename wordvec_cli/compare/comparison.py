"""The result of a comparison: its rows, its quotations and its pictures."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.compare.changes import nearest
from wordvec_cli.compare.corpora import Era
from wordvec_cli.compare.permutation import SHUFFLES, SIGNIFICANT, Course
from wordvec_cli.compare.quotes import Quote
from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.messages import OptionError, UnknownWordError, quoted
from wordvec_cli.core.options.queries import PlotOptions
from wordvec_cli.figures.drawing import label
from wordvec_cli.figures.page import render_page, write_page
from wordvec_cli.figures.time_line import Stage, TimeLine, draw_time_line
from wordvec_cli.figures.word_map import Mark, WordMap, draw_word_map
from wordvec_cli.formats.tables import open_table, table_format
from wordvec_cli.streams import PathLike
from wordvec_cli.text.query_words import word_index

_ABSENT = 0.05  # of a word's highest rate
_PREFIXES = {"counts": "count", "rates": "rate", "neighbors": "neighbors"}

_MAPPED_NEIGHBORS = 12  # in each era
_LISTED_NEIGHBORS = 5
_LONGEST_NAME = 24
_WORDS_ON_A_PAGE = 20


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
Figures = tuple[str, float, float, float]  # a row's word, change, p and q


def column_keys(names: list[str]) -> list[str]:
    """Return what ends the names of each era's columns."""
    return ["a", "b"] if len(names) == 2 else names


def table_row(
    figures: Figures, trace: "Trace", names: list[str], near: list[list[str]], rates: Doubles | None
) -> Row:
    """Build a word's row. `near` has its neighbours by era, and only a test of frequency has `rates`."""
    counts = trace.counts.tolist()

    def by_era(values: list[Any]) -> dict[str, Any]:
        return dict(zip(column_keys(names), values, strict=True))

    if rates is not None:
        trend, peak = _trend(rates) if figures[3] < SIGNIFICANT else "", names[rates.argmax()]
        return WordFrequency(*figures, trend, peak, by_era(counts), by_era(rates.tolist()), by_era(near))
    if len(names) == 2:
        return WordChange(*figures, counts[0], counts[1], near[0], near[1])
    return WordHistory(*figures, names[trace.course.when], by_era(counts), by_era(near))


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


class Trace(NamedTuple):
    """One tested word's mean window and count in each era, and its course through them."""

    directions: Floats
    counts: Int64s
    course: Course

    def rates(self, eras: list[Era]) -> Doubles:
        """Return its uses per million tokens."""
        return np.asarray(1e6 * self.counts / [era.tokens for era in eras])


class Space(NamedTuple):
    """The vectors behind the pictures. `traces` has the tested words, by id."""

    words: list[str]
    white: Floats
    common: list[Int64s]  # the words that may be neighbours in each era
    traces: dict[int, Trace]
    tokenizer: dict[str, Any]

    def find(self, word: str) -> int | None:
        return word_index(self.words, self.tokenizer).row(word)

    def neighbors(self, word: int, count: int) -> list[Int64s]:
        with threadpool_limits(1):
            return [
                nearest(self.white, ids, np.array([word]), direction[None], count)[0]
                for ids, direction in zip(self.common, self.traces[word].directions, strict=True)
            ]


@dataclass(frozen=True, eq=False)
class Comparison:
    """The tested words, the most changed first. Index it by a word, or iterate over it.

    For each era, `names` has its name in the table, and `copies` the documents that were left out as such.
    If consecutive documents were shuffled together, `runs` counts each era's runs. `doubts` has the
    warnings about the p-values.
    """

    rows: list[Any] = field(repr=False)  # all of one kind of Row, which the eras and options decide
    eras: list[Era]
    names: list[str]
    copies: list[int]
    runs: list[int] | None
    doubts: list[str]
    _space: Space = field(repr=False)
    _quotes: dict[str, list[Quote]] | None = field(repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._space.find(word) in self._space.traces

    def __getitem__(self, word: str) -> Any:
        spelled = self._space.words[self._id(word)]
        return next(row for row in self.rows if row.word == spelled)

    def _id(self, word: str) -> int:
        if (at := self._space.find(word)) is None or at not in self._space.traces:
            raise UnknownWordError(
                f"{quoted(word)} is not tested; choose a word of the table, or lower --min-count"
            )
        return at

    @property
    def a(self) -> Era:
        return self.eras[0]

    @property
    def b(self) -> Era:
        return self.eras[1]

    @property
    def unit(self) -> str:
        """What was shuffled: `document` or `line`."""
        return "line" if self.a.unit == "line" else "document"

    def quotes(self, word: str) -> list[Quote]:
        """Return a word's most typical sentences, era by era."""
        if self._quotes is None:
            raise OptionError("no quotations were kept; compare with --quotes N")
        return self._quotes[self._space.words[self._id(word)]]

    def table(self) -> list[dict[str, Any]]:
        """Return each row as a dict, with the columns that the command prints."""
        table, quotes = list(map(columns, self.rows)), self._quotes or {}
        for key, name in zip(column_keys(self.names), self.names, strict=True) if quotes else ():
            for row in table:
                row[f"quotes_{key}"] = [quote for quote in quotes[row["word"]] if quote.era == name]
        return table

    def report(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        words = [{name: _json_value(value) for name, value in row.items()} for row in self.table()]
        eras = [
            era._asdict() | {"name": name, "copies": self.copies[at], "runs": self.runs and self.runs[at]}
            for at, (era, name) in enumerate(zip(self.eras, self.names, strict=True))
        ]
        sides = {"a": self.a._asdict(), "b": self.b._asdict()} if len(eras) == 2 else {}
        method = {"version": 1, "unit": self.unit, "shuffles": SHUFFLES, "warnings": self.doubts}
        return {**method, **sides, "eras": eras, "words": words}

    def save(self, output: PathLike, format: str | None = None) -> None:
        """Write the table as tsv, csv or json, or the top words as html: by default, as the suffix says."""
        if (format := table_format(output, format, "html")) == "html":
            return write_page(output, self.html())
        with open_table(output, format) as writer:
            if format == "json":
                return writer.write_json(self.report())
            table = self.table()
            numbers = [at for at, value in enumerate(table[0].values()) if isinstance(value, int | float)]
            cells = ([cell(name, value) for name, value in row.items()] for row in table)
            writer.write([list(table[0]), *cells], numbers=numbers)

    def html(self) -> str:
        """Return a page of the top words, with their time lines and quotations."""
        frequency, top = isinstance(self.rows[0], WordFrequency), self.rows[:_WORDS_ON_A_PAGE]
        values = {"top": top, "quotes": self._quotes or {}, "significant": SIGNIFICANT}
        return render_page("compare.html", found=self, frequency=frequency, **values)

    def plot(self, word: str | None = None, output: PathLike | None = None) -> Any:
        """Draw a word, by default the first: a `WordMap` of two corpora's uses, or else a `TimeLine`."""
        draw = self._word_map if isinstance(self.rows[0], WordChange) else self.time_line
        return draw(self.rows[0].word if word is None else word, output)

    def time_line(self, word: str, output: PathLike | None = None) -> TimeLine:
        """Draw a word's distance from its first use, its frequency and its neighbours, in each era."""
        row, space = self[word], self._space
        trace = space.traces[own := self._id(row.word)]
        figures = trace.course.distances, trace.course.chance, trace.counts, trace.rates(self.eras)
        near = ([space.words[at] for at in ids] for ids in space.neighbors(own, _LISTED_NEIGHBORS))
        stages = list(map(Stage, self.names, *(column.tolist() for column in figures), near))
        marked, title = getattr(row, "when", ""), f"{label(row.word)} {_figures(row)}"
        title += f" shifts most in {label(marked)}" if marked and row.q < SIGNIFICANT else ""
        return draw_time_line(output, title, stages, trace.course.first)

    def _word_map(self, word: str, output: PathLike | None) -> WordMap:
        row, space = self[word], self._space
        own, names = self._id(row.word), [label(name, _LONGEST_NAME) for name in self.names]
        names = names if names[0] != names[1] and names != ["1", "2"] else ["A", "B"]
        marks = {-1 - era: Mark(f"{row.word} ({name})", era, True) for era, name in enumerate(names)}
        for era, ids in enumerate(space.neighbors(own, _MAPPED_NEIGHBORS)):
            for near in ids.tolist():
                marks[near] = Mark(space.words[near], None if near in marks else era, False)
        vectors = np.vstack([space.traces[own].directions, space.white[list(marks)[2:]]])
        titled = PlotOptions(title=f"{label(row.word)}: from {names[0]} to {names[1]} {_figures(row)}")
        return draw_word_map(output, list(marks.values()), vectors, [(0, 1)], titled)


def _figures(row: Row) -> str:
    return f"(change {row.change:.2f}, q = {row.q:.2g})"


def _json_value(value: Any) -> Any:
    if isinstance(value, list):
        return [item._asdict() if isinstance(item, Quote) else item for item in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value
