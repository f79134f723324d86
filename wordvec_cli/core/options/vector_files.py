"""How vector files are read and written."""

from dataclasses import dataclass
from typing import Literal

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    encoding: str = option("utf-8", "Encoding of the words in a vector file.", metavar="NAME")
    errors: Literal["strict", "replace", "ignore"] = option(
        "strict", "What to do with bytes that are not valid in that encoding."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            b"\n\n\n\n".decode(self.encoding, "replace")
        except (LookupError, ValueError):
            raise OptionError(
                f"--encoding must name a text encoding, such as utf-8 or cp932, not {self.encoding!r}"
            ) from None


@dataclass(frozen=True, kw_only=True)
class WriteOptions(Options):
    format: Literal["text", "glove", "binary", "safetensors", "npy", "projector"] | None = option(
        None,
        "Format of the vectors: text and binary are word2vec's, glove is text with no header, "
        "npy and projector add a word list beside the output.",
        shown_default="by suffix (.bin, .safetensors, .npy, .tsv), else text",
    )
    digits: int = option(6, "Significant digits in text; 9 is lossless.", minimum=1, maximum=9)
