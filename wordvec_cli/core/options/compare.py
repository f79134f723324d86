"""The options of `compare`."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Literal

from wordvec_cli.core.messages import OptionError, quoted
from wordvec_cli.core.options.base import Options, option, seed_option

MAX_ERAS = 50
MAX_NEAREST = 100
MAX_QUOTES = 20

# What `--skip` takes besides files. A part of speech has an English name, and UniDic's own.
PARTS_OF_SPEECH = {
    "names": ["固有名詞"],
    "nouns": ["名詞"],
    "pronouns": ["代名詞"],
    "verbs": ["動詞"],
    "adjectives": ["形容詞", "形状詞", "連体詞"],
    "adverbs": ["副詞"],
    "particles": ["助詞"],
    "auxiliaries": ["助動詞"],
    "conjunctions": ["接続詞"],
    "interjections": ["感動詞"],
    "affixes": ["接頭辞", "接尾辞"],
}
WORD_CLASSES = {"numbers", "人名", "地名", *PARTS_OF_SPEECH, *itertools.chain(*PARTS_OF_SPEECH.values())}


class CompareOptions(Options):
    by: str | None = option(None, "Take the eras from this field of one table.", metavar="FIELD")
    cut: str | Sequence[float] | None = option(
        None,
        "Bin the numbers or dates of --by: an era starts at each of these.",
        metavar="N,N,...",
        from_collection=lambda _, cuts: ",".join(map(str, cuts if isinstance(cuts, Iterable) else [cuts])),
    )
    frequency: bool = option(False, "Test how often words are used, and not how.")
    quotes: int = option(
        0, "Typical sentences to quote for each word and era.", minimum=0, maximum=MAX_QUOTES
    )
    min_count: int = option(
        50,
        "Test the words that occur this often outside their commonest era, and twice as often in all; "
        "with --frequency, this often in all.",
        minimum=2,
    )
    unit: Literal["document", "line"] | None = option(
        None,
        "What counts as a document: a file or row, or a line.",
        shown_default="document if every corpus has several, else line",
    )
    count: int = option(5, "Nearest words to list for each era.", minimum=0, maximum=MAX_NEAREST, flag="-n")
    seed: int = seed_option()

    def _check_mix(self) -> None:
        if self.cuts and self.by is None:
            raise OptionError("--cut needs --by FIELD")

    @property
    def cuts(self) -> list[float]:
        """The values at which `cut` starts an era."""
        try:
            cuts = [] if self.cut is None else [float(part) for part in str(self.cut).split(",")]
        except ValueError:
            cuts = [math.nan]
        if not all(map(math.isfinite, cuts)) or cuts != sorted(set(cuts)) or len(cuts) >= MAX_ERAS:
            raise OptionError(
                f"--cut must be up to {MAX_ERAS - 1} rising numbers, as in 1850,1900, not {quoted(self.cut)}"
            )
        return cuts
