"""Options for finding collocations."""

import re
from dataclasses import dataclass
from typing import Literal

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.base import Options, option
from wordvec_cli.core.quoting import quoted

_THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}


@dataclass(frozen=True, kw_only=True)
class PhraseOptions(Options):
    score: Literal["word2phrase", "npmi"] = option("word2phrase", "How to score two neighbouring tokens.")
    threshold: float | None = option(
        None,
        "Join a pair that scores more than this.",
        shown_default=", ".join(f"{value:g} for {name}" for name, value in _THRESHOLDS.items()),
    )
    min_count: int = option(
        5, "Never join a pair that occurs fewer times than this.", minimum=1, maximum=10**15
    )
    passes: int = option(
        1, "Times to go over the text. Each may double a phrase's length.", minimum=1, maximum=10
    )
    delimiter: str = option("_", "What goes between the words of a phrase.", metavar="TEXT")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.score == "npmi" and not -1 <= self.least_score < 1:
            raise OptionError(
                f"--threshold for --score npmi must be from -1 to below 1, not {self.threshold}"
            )
        if not re.fullmatch(r"\S*", self.delimiter) or not self.delimiter.isprintable():
            raise OptionError(
                f"--delimiter must be printable and hold no space, not {quoted(self.delimiter)}"
            )

    @property
    def least_score(self) -> float:
        return _THRESHOLDS[self.score] if self.threshold is None else self.threshold
