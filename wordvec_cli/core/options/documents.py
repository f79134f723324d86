"""How documents are named, indexed, searched and encoded."""

from collections.abc import Sequence
from typing import Literal

from wordvec_cli.core.messages import OptionError
from wordvec_cli.core.options.base import Options, option

MAX_LENGTH = 1_000_000


class DocumentOptions(Options):
    id: str | None = option(
        None, "Name each row of a table by this field.", metavar="FIELD", shown_default="numbers from 1"
    )
    per_file: bool | None = option(
        None,
        "Take each file of text as one document, named by its path, and not each of its lines.",
        shown_default="in index and classify, for a folder or an archive",
    )


class IndexOptions(DocumentOptions):
    show: str | Sequence[str] | None = option(
        None,
        "Keep this field, and print it with each hit. Repeat it for more.",
        metavar="FIELD",
        repeatable=True,
        from_collection=lambda _, names: list(map(str, names or ())),  # a data frame's may be numbers
    )
    language: str | None = option(
        None,
        "The language whose stems are matched, such as german or japanese, or none.",
        metavar="NAME",
        shown_default="english",
    )


class SearchOptions(DocumentOptions):
    count: int = option(10, "Documents to list.", minimum=1, flag="-n")


class RankOptions(Options):
    rank: Literal["both", "words", "vectors"] = option(
        "both", "Rank an index's documents by BM25 and vectors together, or by one of them."
    )


class EncodeOptions(Options):
    per_row: bool = option(False, "Give a table's row one row of ids, however many lines and fields it has.")
    pad: Literal["post", "pre"] = option("post", "Put the zeros after a short line, or before it.")
    truncate: Literal["post", "pre"] = option("post", "Cut off the end of a long line, or its start.")
    form: Literal["ids", "one-hot", "vectors"] = option("ids", "What each token becomes.", flag="--as")
    format: Literal["text", "npy"] | None = option(
        None, "Lines of ids, or a NumPy array.", shown_default="text for ids unless FILE.npy, otherwise npy"
    )
    top: int | None = option(
        None,
        "Give ids to the first N words only; the rest are unknown.",
        minimum=1,
        shown_default="all words",
    )
    unknown_vector: Literal["mean", "zero"] = option(
        "mean", "The vector of id 1: the mean of the words' vectors, or zeros."
    )

    def _check_mix(self) -> None:
        if self.format == "text" and self.form != "ids":
            raise OptionError(f"--as {self.form} is written only as a NumPy array; leave out --format text")
