"""How vector files are read and written."""

from typing import Literal, NamedTuple

from wordvec_cli.core.options.base import Options, check_encoding, option


class VectorFormat(NamedTuple):
    module: str  # in `formats.vectors`: it has `read` and, if the format is `written`, `write`
    suffix: str | None = None
    magic: bytes | None = None  # a pattern that the file's first bytes match
    binary: bool = False
    written: bool = True
    separators: str = " \t\n\r\v\f"  # what a word cannot contain
    word_list: str | None = None  # the suffix of the file beside it that holds the words
    holds_meta: bool = False  # and so has no `.meta.json`


FORMATS = {
    "text": VectorFormat("text"),
    "glove": VectorFormat("text"),
    "binary": VectorFormat("binary", ".bin", binary=True),
    "safetensors": VectorFormat(
        "safetensors",
        ".safetensors",
        rb'.{4}\0{4}\{(["} \n]|$)',
        binary=True,
        separators="\n",
        holds_meta=True,
    ),
    "npy": VectorFormat("npy", ".npy", rb"\x93NUMPY", binary=True, separators="\n\r", word_list=".words.txt"),
    "projector": VectorFormat("text", ".tsv", separators="\n\r\t", word_list=".words.tsv"),
    "fasttext": VectorFormat("fasttext", magic=rb"\xba\x16O/", written=False),
}
SUFFIXES = {kind.suffix: name for name, kind in FORMATS.items() if kind.suffix}


class ReadOptions(Options):
    encoding: str = option(
        "utf-8", "Encoding of the words in a vector file.", metavar="NAME", check=check_encoding
    )
    errors: Literal["strict", "replace", "ignore"] = option(
        "strict", "What to do with bytes that are not valid in that encoding."
    )
    spaced_words: bool = option(
        False, "In text vectors, take all that precedes the values as the word, even 'Apollo 11'."
    )


class WriteOptions(Options):
    format: str | None = option(
        None,
        "Format of the vectors: text and binary are word2vec's, glove is text with no header, "
        "npy and projector add a word list beside the output.",
        choices=tuple(name for name, kind in FORMATS.items() if kind.written),
        shown_default=f"by suffix ({', '.join(SUFFIXES)}), else text",
    )
    digits: int = option(6, "Significant digits in text; 9 is lossless.", minimum=1, maximum=9)
    dtype: Literal["float32", "float16", "int8"] = option(
        "float32", "Type of the values in a .safetensors file: float16 takes half the space, int8 a quarter."
    )
