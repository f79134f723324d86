"""The tokenisers. Each rewrites UTF-8 so that whitespace separates its tokens, and keeps the line ends."""

import functools
import re
import unicodedata
from contextlib import ExitStack, closing
from typing import Self

import numpy as np

from wordvec_cli.core import spelling
from wordvec_cli.core.arrays import Bytes
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.kernels.text.delimited import separate_items
from wordvec_cli.kernels.text.interning import GAP
from wordvec_cli.kernels.text.prose import extract_words
from wordvec_cli.text.segmenters import SEGMENTED, Segmenter
from wordvec_cli.text.user_dictionary import compiled_dictionary, dictionary_words, is_compiled

# In jieba's own files, a frequency and a tag may follow the word.
_JIEBA_COLUMNS = re.compile(r"(?<=[一-鿿])( \d+)?( [a-z]{1,4})?$| \d+ [a-z]{1,4}$")


@functools.cache
def _roles() -> Bytes:
    """What each code point does in `--tokenizer words`."""
    roles, ideographs = np.full(0x110000, spelling.SEPARATOR, np.uint8), spelling.IDEOGRAPH_PLANES
    categories = map(unicodedata.category, map(chr, range(ideographs.start)))
    roles[: ideographs.start] = [spelling.CATEGORY_ROLES.get(name, spelling.SEPARATOR) for name in categories]
    roles[ideographs.start : ideographs.stop] = spelling.LETTER
    roles[list(map(ord, spelling.SPECIAL_ROLES))] = list(spelling.SPECIAL_ROLES.values())
    return roles


class Tokenizer:
    """Tokenises in two steps, `split` and `fold`. Threads may share one."""

    def __init__(self, text: TextOptions) -> None:
        self._text = text = text.resolved()
        self._settings = text.settings()
        self._roles = None if text.tokenizer == "whitespace" else _roles()
        self._segmenter, self._cleanup = None, ExitStack()
        if text.tokenizer in SEGMENTED:
            source, words, compiled = text.user_dict, [], ""
            if source is not None and not is_compiled(source):
                words = [spelling.normalized(word, self._settings) for word in dictionary_words(source)]
            if text.tokenizer == "ja":
                compiled = self._cleanup.enter_context(compiled_dictionary(source, words))
            else:
                words = [_JIEBA_COLUMNS.sub("", word) for word in words]
            segmenter = Segmenter(text.tokenizer, bool(text.dictionary_forms), compiled, words)
            self._segmenter = self._cleanup.enter_context(closing(segmenter))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._cleanup.close()

    def split(self, data: bytes) -> bytes:
        """Put whitespace between the tokens of a block's data, and GAP for a space inside one."""
        if self._text.delimiter:
            data = self._normalized(data.replace(b"\0", b" ").replace(self._text.delimiter.encode(), b"\0"))
            out = np.empty(len(data), np.uint8)
            return out[: separate_items(np.frombuffer(data, np.uint8), out)].tobytes()
        data = self._normalized(data)
        if self._roles is None:
            return data.replace(b"\0", bytes([GAP]))
        data = data.replace(b"\0", b" ")
        if self._segmenter:
            data = self._segmenter(data)
        out = np.empty(len(data), np.uint8)
        return out[: extract_words(np.frombuffer(data, np.uint8), self._roles, out)].tobytes()

    def _normalized(self, data: bytes) -> bytes:
        if not self._text.normalize or data.isascii():
            return data
        # Most lines are normal already, which `normalize` sees quickly.
        return "\n".join(
            [spelling.normalized(line, self._settings) for line in data.decode().split("\n")]
        ).encode()

    def fold(self, tokens: bytes) -> bytes:
        """Lower-case and normalise tokens. It holds the GIL, so pass each distinct token only once."""
        if self._roles is None and not self._text.lowercase:
            return tokens
        folded = spelling.fold(tokens.decode(errors="surrogateescape"), self._settings)
        return folded.encode(errors="surrogateescape")
