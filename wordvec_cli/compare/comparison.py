"""The result of comparing two corpora."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.analysis.layout import project
from wordvec_cli.compare.corpora import Side
from wordvec_cli.compare.nearest import SideWords
from wordvec_cli.compare.permutation import SHUFFLES
from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.errors import UnknownWordError
from wordvec_cli.core.options.plot import PlotOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.figures.drawing import check_figure, label
from wordvec_cli.figures.word_map import Mark, WordMap, draw_word_map
from wordvec_cli.streams import PathLike

_PLOTTED_NEIGHBORS = 12  # on each side
_LONGEST_NAME = 24


class WordChange(NamedTuple):
    """A row of the table."""

    word: str
    change: float
    p: float
    q: float
    count_a: int
    count_b: int
    neighbors_a: list[str]
    neighbors_b: list[str]


class Space(NamedTuple):
    """What a picture needs. `directions` has a tested word's id, and its mean window on each side."""

    words: list[str]
    sides: list[SideWords]
    directions: dict[str, tuple[int, Floats]]


@dataclass(frozen=True, eq=False)
class Comparison:
    """`rows` has the most changed word first. Index it by a word, or iterate over it."""

    rows: list[WordChange] = field(repr=False)
    a: Side
    b: Side
    _space: Space = field(repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[WordChange]:
        return iter(self.rows)

    def __contains__(self, word: object) -> bool:
        return word in self._space.directions

    def __getitem__(self, word: str) -> WordChange:
        if word not in self:
            raise UnknownWordError(f"{quoted(word)} was not tested; choose a word of the table")
        return next(row for row in self.rows if row.word == word)

    @property
    def unit(self) -> str:
        """What was shuffled: `document` or `line`."""
        return "line" if self.a.unit == "line" else "document"

    def report(self) -> dict[str, Any]:
        """What `--json` prints."""
        words = [
            row._asdict() | {name: float(f"{getattr(row, name):.6g}") for name in ("change", "p", "q")}
            for row in self.rows
        ]
        sides = {"a": self.a._asdict(), "b": self.b._asdict()}
        return {"version": 1, "unit": self.unit, "shuffles": SHUFFLES, **sides, "words": words}

    def plot(self, word: str | None = None, output: PathLike | None = None) -> WordMap:
        """Draw a word, by default the first, as each side uses it, among the neighbours that it has there."""
        check_figure(output)
        row, space = self.rows[0] if word is None else self[word], self._space
        own, directions = space.directions[row.word]
        names = [label(_short_name(side.name), _LONGEST_NAME) for side in (self.a, self.b)]
        names = names if names[0] != names[1] else ["A", "B"]
        marks = {-1 - side: Mark(f"{row.word} ({name})", side, True) for side, name in enumerate(names)}
        units = {-1 - side: direction for side, direction in enumerate(directions)}
        with threadpool_limits(1):
            for side, found in enumerate(space.sides):
                for near in found.nearest(np.array([own]), directions[side, None], _PLOTTED_NEIGHBORS)[0]:
                    marks[near] = Mark(space.words[near], None if near in marks else side, False)
                    units[near] = found.vectors[np.searchsorted(found.ids, near)]
            points, captions = project(np.array(list(units.values())), "pca")
        title = f"{label(row.word)}: from {names[0]} to {names[1]} (change {row.change:.2f}, q = {row.q:.2g})"
        return draw_word_map(
            output, list(marks.values()), points, [(0, 1)], captions, PlotOptions(title=title)
        )


def _short_name(name: str) -> str:
    return os.path.basename(os.path.normpath(name))
