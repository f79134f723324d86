"""A query word, put through the tokeniser that made the vectors. Nothing here loads Numba."""

from collections.abc import Mapping
from typing import Any

from wordvec_cli.core.spelling import normalized, plain_tokens
from wordvec_cli.text.segmenters import SEGMENTED, segment_here


def query_tokens(word: str, settings: Mapping[str, Any] | None) -> list[str]:
    """The tokens that `word` would be in the corpus: none, one or several.

    `settings` is what a record holds under "tokenizer". A missing extra is a WordvecError.
    """
    settings = settings or {}
    if settings.get("tokenizer") in SEGMENTED:
        word = segment_here(normalized(word, settings), settings)
    return plain_tokens(word, settings)
