"""How a corpus's bytes become tokens."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal, Self

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.base import Options, check_encoding, option

_UNSET_MEANS = {"tokenizer": "whitespace", "lowercase": False, "dictionary_forms": False}


@dataclass(frozen=True, kw_only=True)
class TextOptions(Options):
    """A tokeniser setting left at None follows the `.meta.json` of the vocabulary or vectors in use."""

    tokenizer: Literal["whitespace", "words", "ja"] | None = option(
        None,
        "Split at ASCII whitespace, take the words out of raw prose, or segment Japanese.",
        shown_default="whitespace",
    )
    lowercase: bool | None = option(None, "Put tokens in lower case.", shown_default="off")
    dictionary_forms: bool | None = option(
        None, "With --tokenizer ja, replace inflected words by their dictionary forms.", shown_default="off"
    )
    encoding: str = option("utf-8", "The corpus's encoding, such as cp932 or utf-16.", metavar="NAME")
    errors: Literal["strict", "replace", "ignore"] = option(
        "strict", "What to do with bytes that the encoding does not allow."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_encoding(self.encoding)
        if self.dictionary_forms and self.tokenizer not in (None, "ja"):
            raise OptionError("--dictionary-forms needs --tokenizer ja")

    def settings(self) -> dict[str, Any]:
        """What decides the tokens, as a `.meta.json` holds it under "tokenizer"."""
        return {name: getattr(self, name) or unset for name, unset in _UNSET_MEANS.items()}

    def resolved(self) -> Self:
        """These options, with defaults for what is still unset."""
        return dataclasses.replace(self, **self.settings())

    def inherit(self, settings: Any, source: str) -> Self:
        """These options, completed by the `settings()` found in the file `source` (None if it has none)."""
        if settings is None:
            return self.resolved()
        try:
            recorded = TextOptions(**settings).resolved()
        except (TypeError, OptionError):
            raise WordvecError(
                f"{source}: names an unknown tokeniser; upgrade wordvec, or delete it to go on without it"
            ) from None
        for name, value in recorded.settings().items():
            asked = getattr(self, name)
            if asked not in (None, value):
                raise WordvecError(
                    f"{source}: made with {_flag(name, value)}, not {_flag(name, asked)}; "
                    "leave the option out, or delete this file to go on without it"
                )
        return dataclasses.replace(self, **recorded.settings())


def _flag(name: str, value: str | bool) -> str:
    spelled = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{spelled}" if value else f"--no-{spelled}"
    return f"--{spelled} {value}"
