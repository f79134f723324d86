"""A query word, put through the tokeniser that made the vectors. Nothing here loads Numba."""

from collections.abc import Mapping
from typing import Any

from wordvec_cli.analysis.lookup import Lookup
from wordvec_cli.core.spelling import normalized, plain_tokens
from wordvec_cli.core.vectors import WordVectors

# What the segmenter splits from an inflected Japanese word, as written and in dictionary form.
_ENDINGS = {
    *("た", "だ", "て", "で", "ば", "う", "よう", "ます", "まし", "ませ", "ん", "ぬ", "ず"),
    *("ない", "なかっ", "たい", "たかっ", "です", "でし", "いる", "い"),
    *("れる", "れ", "られる", "られ", "せる", "せ", "させる", "させ"),
}


def query_tokens(word: str, settings: Mapping[str, Any] | None) -> list[str]:
    """The tokens that `word` would be in the corpus: none, one or several.

    `settings` is what a record holds under "tokenizer". A missing extra is a WordvecError.
    """
    from wordvec_cli.text.segmenters import SEGMENTED, segment_here

    settings = settings or {}
    if settings.get("tokenizer") in SEGMENTED:
        word = segment_here(normalized(word, settings), settings)
    return plain_tokens(word, settings)


def word_lookup(vectors: WordVectors) -> Lookup:
    """Finds a word as typed or, failing that, as the vectors' tokeniser spells it."""
    settings = vectors.meta.get("tokenizer")
    if not isinstance(settings, dict):
        return Lookup(vectors)

    def tokenize(word: str) -> list[str]:
        tokens = query_tokens(word, settings)
        while settings.get("tokenizer") == "ja" and len(tokens) > 1 and tokens[-1] in _ENDINGS:
            tokens = tokens[:-1]
        return tokens

    return Lookup(vectors, tokenize)
