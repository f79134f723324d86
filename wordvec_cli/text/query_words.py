"""Look-ups that spell a user's word as the recorded tokeniser would. Nothing here loads Numba."""

from collections.abc import Mapping
from typing import Any

from wordvec_cli.analysis.lookup import Lookup
from wordvec_cli.core.spelling import WordIndex, normalized, plain_tokens
from wordvec_cli.core.vectors import WordVectors

# What the segmenter splits from an inflected Japanese word, as written and in dictionary form.
_ENDINGS = {
    *("た", "だ", "て", "で", "ば", "う", "よう", "ます", "まし", "ませ", "ん", "ぬ", "ず"),
    *("ない", "なかっ", "たい", "たかっ", "です", "でし", "いる", "い"),
    *("れる", "れ", "られる", "られ", "せる", "せ", "させる", "させ"),
}


def query_tokens(word: str, settings: Mapping[str, Any] | None) -> list[str]:
    """The tokens that `word` would be in the corpus: none, one or several.

    `settings` is what the metadata holds under "tokenizer". A missing extra is a WordvecError.
    """
    from wordvec_cli.text.segmenters import SEGMENTED, segment_here

    settings = settings or {}
    if settings.get("tokenizer") in SEGMENTED:
        word = segment_here(normalized(word, settings), settings)
    return plain_tokens(word, settings)


def word_index(words: list[str], settings: object, rows: dict[str, int] | None = None) -> WordIndex:
    """An index of any list of words. `settings` are those of the tokeniser that made them, or None."""

    def tokenize(word: str) -> list[str]:
        if not isinstance(settings, Mapping):
            return [word]
        tokens = query_tokens(word, settings)
        while settings.get("tokenizer") == "ja" and len(tokens) > 1 and tokens[-1] in _ENDINGS:
            tokens = tokens[:-1]
        return tokens

    return WordIndex(words, tokenize, rows)


def vector_index(vectors: WordVectors) -> WordIndex:
    """An index of the vectors' words, with their recorded tokeniser."""
    return word_index(vectors.words, vectors.meta.get("tokenizer"), vars(vectors).get("index"))


def word_lookup(vectors: WordVectors) -> Lookup:
    return Lookup(vectors, vector_index(vectors))
