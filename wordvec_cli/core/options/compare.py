"""How two corpora are compared."""

from dataclasses import dataclass
from typing import Literal

from wordvec_cli.core.options.base import Options, option

MAX_NEAREST = 100


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Options):
    min_count: int = option(50, "Test the words that occur this often in each corpus.", minimum=2)
    unit: Literal["document", "line"] | None = option(
        None,
        "What is shuffled between the corpora: whole files or rows, or lines.",
        shown_default="document if both corpora have several, else line",
    )
    count: int = option(5, "Nearest words to list for each side.", minimum=0, maximum=MAX_NEAREST, flag="-n")
    seed: int = option(1, "Seed of all random choices.", minimum=0, maximum=2**32 - 1)
