"""How queries about words are answered, scored and drawn."""

from typing import Literal

from wordvec_cli.core.options.base import Options, ThreadOptions, option, share_option

ANALOGY_SETS = ("google",)
SIMILARITY_SETS = ("wordsim353", "men", "jwsd")

MAX_PLOTTED = 1_000


class ExclusionOptions(Options):
    keep_query_words: bool = option(False, "Allow the words of a query as its answers.")


class MethodOptions(ExclusionOptions):
    method: Literal["add", "mul"] = option("add", "How analogies are solved: 3CosAdd or 3CosMul.")


class QueryOptions(ThreadOptions, ExclusionOptions):
    count: int = option(10, "Answers to list.", minimum=1, flag="-n")
    top: int | None = option(
        None, "Take answers from the first N words only.", minimum=1, shown_default="all words"
    )


class AnalogyOptions(MethodOptions, QueryOptions):
    pass


class PredictOptions(QueryOptions):
    popularity: float = share_option(
        1.0, "From 1, the likeliest words, to 0, those most particular to the query."
    )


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
        """`top` if the user gave it, else 0 (no limit): the default would hide most of a catalogue."""
        return self.top if "top" in self.explicit else 0


class PlotOptions(Options):
    count: int = option(8, "Neighbours to add for each WORD.", minimum=0, maximum=MAX_PLOTTED, flag="-n")
    projection: Literal["pca", "tsne"] = option(
        "pca", "PCA keeps parallel arrows parallel; t-SNE spreads out many groups of neighbours."
    )
    title: str | None = option(None, "A title above the picture.", metavar="TEXT")
    format: Literal["png", "svg"] | None = option(
        None, "The picture's format.", shown_default="svg for FILE.svg, otherwise png"
    )
