"""The result of comparing two corpora."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.analysis.layout import project
from wordvec_cli.compare.corpora import Side
from wordvec_cli.compare.permutation import SHUFFLES
from wordvec_cli.compare.uses import nearest
from wordvec_cli.core.arrays import Floats, Int64s
from wordvec_cli.core.errors import UnknownWordError
from wordvec_cli.core.options.plot import PlotOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.figures.drawing import check_figure, label
from wordvec_cli.figures.word_map import Mark, WordMap, draw_word_map
from wordvec_cli.streams import PathLike

_PLOTTED = 12  # neighbours on each side
_LONGEST_NAME = 24


class WordChange(NamedTuple):
    """One word's row in the table of a comparison."""

    word: str
    change: float
    p: float
    q: float
    count_a: int
    count_b: int
    neighbors_a: list[str]
    neighbors_b: list[str]


class Space(NamedTuple):
    """The vectors behind a picture. `directions` has each tested word's id and mean window on each side."""

    words: list[str]
    white: Floats
    common: list[Int64s]  # the words that may be neighbours on each side
    directions: dict[str, tuple[int, Floats]]


@dataclass(frozen=True, eq=False)
class Comparison:
    """The tested words of two corpora, the most changed first. Index it by a word, or iterate over it."""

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
        """Return the object that `--json` prints."""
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
        names = [label(Path(side.name).name, _LONGEST_NAME) for side in (self.a, self.b)]
        names = names if names[0] != names[1] else ["A", "B"]
        marks = {-1 - side: Mark(f"{row.word} ({name})", side, True) for side, name in enumerate(names)}
        with threadpool_limits(1):
            for side, ids in enumerate(space.common):
                for near in nearest(space.white, ids, np.array([own]), directions[side, None], _PLOTTED)[0]:
                    marks[near] = Mark(space.words[near], None if near in marks else side, False)
            points, captions = project(np.vstack([directions, space.white[list(marks)[2:]]]), "pca")
        title = f"{label(row.word)}: from {names[0]} to {names[1]} (change {row.change:.2f}, q = {row.q:.2g})"
        return draw_word_map(
            output, list(marks.values()), points, [(0, 1)], captions, PlotOptions(title=title)
        )
