"""How vectors are scored, and the sets that are built in."""

from dataclasses import dataclass
from typing import Literal

from wordvec_cli.core.options.base import option
from wordvec_cli.core.options.queries import MethodOptions

ANALOGY_SETS = ("google",)
SIMILARITY_SETS = ("wordsim353", "men", "jwsd")


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions(MethodOptions):
    top: int = option(
        30_000,
        "Use only the first N words of each file, for every set; 0 uses all.",
        minimum=0,
        shown_default="30000, and all for --held-out",
    )
    case: Literal["fold", "exact"] = option(
        "fold", "Match words in any letter case, where a file's first spelling stands for all, or exactly."
    )
    unknown: Literal["skip", "wrong"] = option(
        "skip", "Leave out an item with an unknown word, or count it: as a wrong answer, or as cosine 0."
    )

    @property
    def held_out_top(self) -> int:
        """The default limit is for published sets, and would hide most of a large catalogue."""
        return self.top if "top" in self.explicit else 0
