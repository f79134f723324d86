"""How a query is answered."""

from dataclasses import dataclass
from typing import Literal

from wordvec_cli.core.options.base import Options, option
from wordvec_cli.core.options.run import ThreadOptions


@dataclass(frozen=True, kw_only=True)
class ExclusionOptions(Options):
    keep_query_words: bool = option(False, "Allow the words of a query as its answers.")


@dataclass(frozen=True, kw_only=True)
class MethodOptions(ExclusionOptions):
    method: Literal["add", "mul"] = option("add", "How analogies are solved: 3CosAdd or 3CosMul.")


@dataclass(frozen=True, kw_only=True)
class QueryOptions(ThreadOptions, ExclusionOptions):
    count: int = option(10, "Answers to list.", minimum=1, flag="-n")
    top: int | None = option(
        None, "Take answers from the first N words only.", minimum=1, shown_default="all words"
    )


@dataclass(frozen=True, kw_only=True)
class AnalogyOptions(MethodOptions, QueryOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class PredictOptions(QueryOptions):
    popularity: float = option(
        1.0, "From 1, the likeliest words, to 0, those most particular to the query.", minimum=0, maximum=1
    )
