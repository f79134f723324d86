"""How lines of text become rows of one length."""

from dataclasses import dataclass
from typing import Literal

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.base import Options, option

MAX_LENGTH = 1_000_000


@dataclass(frozen=True, kw_only=True)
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format == "text" and self.form != "ids":
            raise OptionError(f"--as {self.form} is written only as a NumPy array; leave out --format text")
