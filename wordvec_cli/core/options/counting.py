"""Options for counting words and co-occurrences."""

from dataclasses import dataclass
from typing import Literal

from wordvec_cli.core.limits import MAX_WINDOW, MAX_WORDS
from wordvec_cli.core.options.base import Options, option, parse_size


@dataclass(frozen=True, kw_only=True)
class VocabOptions(Options):
    min_count: int = option(5, "Leave out words that occur fewer times than this.", minimum=1)
    max_vocab: int | None = option(
        None,
        "Keep only this many words, the most frequent. Ties go to the first in byte order.",
        minimum=1,
        maximum=MAX_WORDS,
        shown_default="no limit",
    )


@dataclass(frozen=True, kw_only=True)
class CooccurOptions(Options):
    window: int = option(10, "Greatest distance between two words of a pair.", minimum=1, maximum=MAX_WINDOW)
    context: Literal["symmetric", "left"] = option(
        "symmetric",
        "Count each pair both ways, or with left context only: then word1 is the left word and word2 the "
        "right one, as in Stanford's files.",
    )
    weighting: Literal["distance", "flat"] = option("distance", "A pair adds 1/distance, or 1.")
    memory: str = option(
        "2G", "Memory for counting. A corpus too long for it is counted in parts, on disk.", metavar="SIZE"
    )
    format: Literal["binary", "tsv", "csv"] | None = option(
        None,
        "Stanford's 16-byte records, which the trainers take, or lines of word1, word2 and value to read. "
        "csv is safe to open in a spreadsheet.",
        shown_default="by suffix, else binary",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_size(self.memory)
