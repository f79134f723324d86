"""The tokenisers. Each rewrites UTF-8 so that whitespace separates its tokens, and keeps the line ends."""

import functools
import unicodedata
from typing import Self

import numpy as np

from wordvec_cli.core.arrays import Bytes
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.spelling import lower_case
from wordvec_cli.kernels.text import prose
from wordvec_cli.text.segmenters import Segmenter

_CATEGORY_ROLES = {
    **dict.fromkeys(("Lu", "Ll", "Lt", "Lm", "Lo", "Nl", "No"), prose.LETTER),
    **dict.fromkeys(("Mn", "Mc", "Me"), prose.MARK),
    "Nd": prose.DIGIT,
    "Cf": prose.INVISIBLE,  # soft hyphens and direction marks
}
_SPECIAL_ROLES = {
    "'’": prose.APOSTROPHE,
    # For phrases, Catalan (l·l, also by NFC), Hebrew abbreviations, and Persian and Indic spelling.
    "_·\u0387\u05f3\u05f4\u200c\u200d": prose.JOINER,
    ".,\u066b\u066c": prose.DIGIT_JOINER,
    "\u200b": prose.SEPARATOR,  # the zero-width space
}
_VARIATION_SELECTORS = (slice(0xFE00, 0xFE10), slice(0xE0000, 0xE01F0))
_IDEOGRAPH_PLANES = slice(0x20000, 0x40000)


@functools.cache
def _roles() -> Bytes:
    """What each code point does in `--tokenizer words`."""
    roles = np.full(0x110000, prose.SEPARATOR, np.uint8)
    categories = map(unicodedata.category, map(chr, range(_IDEOGRAPH_PLANES.start)))
    roles[: _IDEOGRAPH_PLANES.start] = [_CATEGORY_ROLES.get(name, prose.SEPARATOR) for name in categories]
    roles[_IDEOGRAPH_PLANES] = prose.LETTER
    for selectors in _VARIATION_SELECTORS:
        roles[selectors] = prose.INVISIBLE
    for characters, role in _SPECIAL_ROLES.items():
        roles[list(map(ord, characters))] = role
    return roles


class Tokenizer:
    """Tokenises in two steps, `split` and `fold`. Threads may share one."""

    def __init__(self, text: TextOptions) -> None:
        text = text.resolved()
        self._lowercase = bool(text.lowercase)
        self._roles = None if text.tokenizer == "whitespace" else _roles()
        self._segmenter = Segmenter(bool(text.dictionary_forms)) if text.tokenizer == "ja" else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        if self._segmenter:
            self._segmenter.close()

    def split(self, data: bytes) -> bytes:
        """Put whitespace between the tokens."""
        if self._segmenter:
            data = self._segmenter(data)
        if self._roles is None:
            return data
        out = np.empty(len(data), np.uint8)
        return out[: prose.extract_words(np.frombuffer(data, np.uint8), self._roles, out)].tobytes()

    def fold(self, tokens: bytes) -> bytes:
        """Give tokens their final spelling. It holds the GIL, so pass each distinct token only once."""
        if self._roles is None and not self._lowercase:
            return tokens
        text = tokens.decode()
        if self._lowercase:
            text = lower_case(text)
        if self._roles is not None:
            text = unicodedata.normalize("NFC", text)
        return text.encode()
