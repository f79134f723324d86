"""The options of jobs that read a corpus: its tokens, what is counted, and where the work runs."""

import dataclasses
import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, Literal, Self

from wordvec_cli.core.limits import MAX_WINDOW, MAX_WORDS
from wordvec_cli.core.messages import OptionError, WordvecError, quoted, wrong_type
from wordvec_cli.core.options.base import (
    Options,
    ThreadOptions,
    as_flags,
    check_encoding,
    flag_of,
    option,
    parse_size,
)

_UNSET_MEANS = {"tokenizer": "whitespace", "lowercase": False, "dictionary_forms": False}
_RECORDED_IF_SET = ("normalize", "delimiter", "user_dict")
_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_LOCAL_DATE = re.compile(r"\d{1,2}[-./]\d{1,2}[-./]\d{4}\b|\d{1,2}/\d{1,2}/\d\d\b")
_LISTS = {
    "field": "a name or a list of names",
    "where": "a condition such as 'year>=2020', or a list of those",
    "user_dict": "a path or a list of words",
    "swap": "a path, a built-in axis or a list of pairs",
}

_THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}


def _as_tuple(name: str, value: Any) -> tuple[Any, ...]:
    """Return a collection as a tuple, since a run may read it more than once."""
    if not isinstance(value, Iterable) or isinstance(value, bytes) or hasattr(value, "read"):
        raise wrong_type(name, _LISTS[name], value)
    if isinstance(value, Mapping) and name == "where":
        return tuple(f"{field}={wanted}" for field, wanted in value.items())
    if isinstance(value, Mapping) and name == "swap":
        return tuple(value.items())
    if hasattr(value, "columns"):  # a data frame
        value = value.to_numpy().tolist()  # type: ignore[attr-defined]
    return tuple(sorted(value, key=str) if isinstance(value, Set) else value)


class TextOptions(Options):
    """How to read and tokenise a corpus.

    A tokeniser setting left at None follows the metadata file of the vocabulary or vectors in use.
    """

    field: str | Sequence[str] | None = option(
        None,
        "Take the text from this field of CSV, TSV, JSON Lines or Parquet. Repeat it for more fields.",
        metavar="NAME",
        repeatable=True,
        from_collection=_as_tuple,
    )
    where: str | Sequence[str] | None = option(
        None,
        "Keep the rows that meet this condition. It may use != < <= > or >= too, in quotes, and be repeated.",
        metavar="FIELD=VALUE",
        from_collection=_as_tuple,
        repeatable=True,
    )
    group_by: str | None = option(
        None,
        "Make one line of the rows that share this field's value. Each cell of --field is then one token, "
        "unless a tokeniser is named.",
        metavar="FIELD",
    )
    no_quoting: bool = option(False, "Read quotes in CSV and TSV as ordinary characters.")
    input_format: Literal["text", "csv", "tsv", "jsonl", "parquet"] | None = option(
        None, "The kind of every file in the corpus, as for a pipe.", shown_default="by suffix"
    )
    tokenizer: Literal["whitespace", "words", "ja", "zh"] | None = option(
        None,
        "Split at ASCII whitespace, take the words out of raw prose, or segment Japanese or Chinese.",
        shown_default="whitespace",
    )
    delimiter: str | None = option(
        None, r"Split at this character alone, so that tokens may hold spaces. \t is a tab.", metavar="CHAR"
    )
    lowercase: bool | None = option(None, "Put tokens in lower case.", shown_default="off")
    normalize: Literal["nfkc"] | None = option(
        None, "Give wide, narrow and ligature characters their plain forms.", shown_default="off"
    )
    dictionary_forms: bool | None = option(
        None, "With --tokenizer ja, replace inflected words by their dictionary forms.", shown_default="off"
    )
    user_dict: str | os.PathLike[str] | Iterable[str] | None = option(
        None,
        "With --tokenizer ja or zh, keep these words whole: a list, or MeCab's or jieba's own file.",
        metavar="FILE",
        from_collection=_as_tuple,
    )
    swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None = option(
        None,
        "Exchange paired words in half of the lines: a file of pairs, or a built-in axis such as gender.",
        metavar="PAIRS",
        from_collection=_as_tuple,
    )
    swap_seed: int = option(1, "Chooses the lines for --swap.", minimum=0, maximum=2**63 - 1)
    encoding: str = option("utf-8", "The corpus's encoding, such as cp932 or utf-16.", metavar="NAME")
    errors: Literal["strict", "replace", "ignore"] = option(
        "strict", "What to do with bytes that the encoding does not allow."
    )

    def _check_mix(self) -> None:
        check_encoding(self.encoding)
        for condition in self.where or ():
            parse_condition(condition)
        if self.delimiter == r"\t":
            vars(self)["delimiter"] = "\t"
        if self.dictionary_forms and self.tokenizer not in (None, "ja"):
            raise OptionError("--dictionary-forms needs --tokenizer ja")
        if self.user_dict and self.tokenizer not in (None, "ja", "zh"):
            raise OptionError("--user-dict needs --tokenizer ja or zh")
        if self.tokenizer == "zh" and str(self.user_dict).lower().endswith(".dic"):
            raise OptionError(
                "--user-dict takes a .dic file only for MeCab; for zh, give a list in a .txt file"
            )
        if self.field and self.input_format == "text":
            raise OptionError("--field needs a table; leave out --input-format text")
        for name in ("where", "group_by"):
            if getattr(self, name) is not None and not self.field:
                raise OptionError(f"{flag_of(name)} needs a table, and --field to name its text")
        if self.delimiter is None:
            return
        if not re.fullmatch("[^\n\r\0\ufeff\ud800-\udfff]", self.delimiter):
            raise OptionError(
                f"--delimiter must be one character other than a line end, not {quoted(self.delimiter)}"
            )
        if self.tokenizer not in (None, "whitespace"):
            raise OptionError(
                f"--delimiter does the splitting itself; leave out --tokenizer {self.tokenizer}"
            )

    def without_effect(self) -> dict[str, str]:
        unused = {} if self.field or self.delimiter else {"no_quoting": "without --field"}
        return unused | ({"swap_seed": "without --swap"} if self.swap is None else {})

    @property
    def files(self) -> list[object]:
        """The paths that these options name, which an output must not replace."""
        return [given for given in (self.user_dict, self.swap) if isinstance(given, str)]

    def _tokenizer_settings(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) or unset for name, unset in _UNSET_MEANS.items()}
        if self.group_by is not None and self.tokenizer is None:
            settings["delimiter"] = "\t"  # Between the cells, so that later steps keep each one whole too.
        return settings | {name: getattr(self, name) for name in _RECORDED_IF_SET if getattr(self, name)}

    def settings(self) -> dict[str, Any]:
        """The settings that decide the tokens, as a metadata file holds them under "tokenizer"."""
        settings = self._tokenizer_settings()
        if isinstance(self.user_dict, str):
            settings["user_dict"] = os.path.abspath(self.user_dict)
        elif self.user_dict:
            settings["user_dict"] = list(map(str, self.user_dict))  # type: ignore[arg-type]
        if self.swap is not None:
            settings["swap"] = self.swap if isinstance(self.swap, str) else "pairs"
            settings["swap_seed"] = self.swap_seed
        return settings

    def resolved(self) -> Self:
        """These options, with defaults for what is still unset."""
        return dataclasses.replace(self, **self._tokenizer_settings())

    def inherit(self, settings: Any, source: str) -> Self:
        """These options, completed by the `settings()` found in the file `source` (None if it has none).

        `--swap` belongs to one corpus, and is not taken over. A user dictionary may have moved.
        """
        if settings is None:
            return self.resolved()
        try:
            recorded = TextOptions(**settings).resolved()
        except (TypeError, OptionError):
            raise WordvecError(
                f"{source}: names an unknown tokeniser; upgrade wordvec, or delete it to go on without it"
            ) from None
        if self.user_dict and recorded.user_dict:
            recorded = dataclasses.replace(recorded, user_dict=self.user_dict)
        for name in (*_UNSET_MEANS, *_RECORDED_IF_SET):
            asked, value = getattr(self, name), getattr(recorded, name)
            if asked not in (None, value):
                raise WordvecError(
                    f"{source}: made with {as_flags({name: value})}, not {as_flags({name: asked})}; "
                    "leave the option out, or delete this file to go on without it"
                )
        if isinstance(path := recorded.user_dict, str) and not self.user_dict and not os.path.isfile(path):
            raise WordvecError(f"{source}: made with --user-dict {path}, which is gone; give its new path")
        return dataclasses.replace(self, **recorded._tokenizer_settings())

    def preferred_to(self, settings: Mapping[str, Any] | None) -> Self:
        """As `inherit`, but in a conflict these options win: there is no metadata file to delete."""
        is_set = any(getattr(self, name) is not None for name in (*_UNSET_MEANS, *_RECORDED_IF_SET))
        try:
            return self.inherit(settings and dict(settings), "the vocabulary")
        except WordvecError:
            if is_set:
                return self.resolved()
            raise


def parse_condition(condition: str) -> tuple[str, str, str]:
    """The field, the comparison's sign and the value of a `--where`."""
    if not (parts := _CONDITION.fullmatch(condition)):
        raise OptionError(
            f"--where must be like 'lang=en' or 'year>=2020', in quotes, not {quoted(condition)}"
        )
    field, sign, value = (part.strip() for part in parts.groups())
    if sign[0] in "<>" and _LOCAL_DATE.match(value):
        raise OptionError(f"--where can put dates in order only in the form 2024-12-31, not {quoted(value)}")
    return field, sign, value


class VocabOptions(Options):
    min_count: int = option(5, "Leave out words that occur fewer times than this.", minimum=1)
    max_vocab: int | None = option(
        None,
        "Keep only this many words, the most frequent. Ties go to the first in byte order.",
        minimum=1,
        maximum=MAX_WORDS,
        shown_default="no limit",
    )


class CooccurOptions(Options):
    window: int = option(10, "Greatest distance between two words of a pair.", minimum=1, maximum=MAX_WINDOW)
    context: Literal["symmetric", "left"] = option(
        "symmetric",
        "Count each pair both ways, or with left context only: then word1 is the left word and word2 the "
        "right one, as in Stanford's files.",
    )
    weighting: Literal["distance", "flat"] = option("distance", "A pair adds 1/distance, or 1.")
    memory: str = option(
        "2G",
        "Memory for counting. A corpus too long for it is counted in parts, on disk.",
        metavar="SIZE",
        check=parse_size,
    )
    format: Literal["binary", "tsv", "csv"] | None = option(
        None,
        "Stanford's 16-byte records, which the trainers take, or lines of word1, word2 and value to read. "
        "csv is safe to open in a spreadsheet.",
        shown_default="by suffix, else binary",
    )


class PhraseOptions(Options):
    score: Literal["word2phrase", "npmi"] = option("word2phrase", "How to score two neighbouring tokens.")
    threshold: float | None = option(
        None,
        "Join a pair that scores more than this.",
        shown_default=", ".join(f"{value:g} for {name}" for name, value in _THRESHOLDS.items()),
    )
    min_count: int = option(
        5, "Never join a pair that occurs fewer times than this.", minimum=1, maximum=10**15
    )
    passes: int = option(
        1, "Times to go over the text. Each may double a phrase's length.", minimum=1, maximum=10
    )
    delimiter: str = option("_", "What goes between the words of a phrase.", metavar="TEXT")

    def _check_mix(self) -> None:
        if self.score == "npmi" and not -1 <= self.least_score < 1:
            raise OptionError(
                f"--threshold for --score npmi must be from -1 to below 1, not {self.threshold}"
            )
        if not re.fullmatch(r"\S*", self.delimiter) or not self.delimiter.isprintable():
            raise OptionError(
                f"--delimiter must be printable and hold no space, not {quoted(self.delimiter)}"
            )

    @property
    def least_score(self) -> float:
        return _THRESHOLDS[self.score] if self.threshold is None else self.threshold


class RunOptions(ThreadOptions):
    temp_dir: str | None = option(
        None, "Folder for temporary files.", metavar="FOLDER", shown_default="the system's"
    )


class ClusterOptions(RunOptions):
    scheduler: str | None = option(
        None,
        "Run on the Dask cluster at this address. Its workers must see the inputs by the same paths.",
        metavar="ADDRESS",
        shown_default="this machine",
    )
