"""The tokenisers, and which one a script needs. Each puts whitespace between tokens, and keeps line ends."""

import functools
import re
import unicodedata
from contextlib import ExitStack, closing
from typing import Literal

import numpy as np

from wordvec_cli.core import spelling
from wordvec_cli.core.arrays import Bytes
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.kernels.text.interning import GAP
from wordvec_cli.kernels.text.splitting import extract_words, separate_items
from wordvec_cli.text.segmenters import SEGMENTED, Segmenter
from wordvec_cli.text.user_dictionary import compiled_dictionary, dictionary_words, is_compiled

# In jieba's own files, a frequency and a tag may follow the word.
_JIEBA_COLUMNS = re.compile(r"(?<=[一-鿿])( \d+)?( [a-z]{1,4})?$| \d+ [a-z]{1,4}$")

_SAMPLE_BYTES = 8192
_KANA = re.compile("[ぁ-ヿｦ-ﾟ]")

# Each script's characters, and the mean length of their runs from which a text counts as unspaced.
_SCRIPTS = {
    "Chinese": ("々ぁ-ヿ㐀-䶿一-鿿ｦ-ﾟ\U00020000-\U0003ffff", 4),
    "Thai": ("\u0e01-\u0e4e", 10),
    "Lao": ("\u0e81-\u0edf", 10),
    "Khmer": ("\u1780-\u17d3", 11),
    "Burmese": ("\u1000-\u1049\u1050-\u109f", 11),
    "Tibetan": ("\u0f0b\u0f0c\u0f40-\u0fbc", 15),
    "a Tai script": ("\u1950-\u19df\u1a20-\u1a7f", 11),
    "Javanese or Balinese": ("\u1b00-\u1b4c\ua980-\ua9c0", 12),
    "Yi": ("\ua000-\ua48c", 4),
}
_TOKENIZERS: dict[str, Literal["ja", "zh"]] = {"Japanese": "ja", "Chinese": "zh"}
# All of these scripts lie from U+0E00 on.
_LEAD_BYTES = bytes(range(0xE0, 0xF1))


@functools.cache
def _roles() -> Bytes:
    """What each code point does in `--tokenizer words`."""
    roles, ideographs = np.full(0x110000, spelling.SEPARATOR, np.uint8), spelling.IDEOGRAPH_PLANES
    categories = map(unicodedata.category, map(chr, range(ideographs.start)))
    roles[: ideographs.start] = [spelling.CATEGORY_ROLES.get(name, spelling.SEPARATOR) for name in categories]
    roles[ideographs.start : ideographs.stop] = spelling.LETTER
    roles[list(map(ord, spelling.SPECIAL_ROLES))] = list(spelling.SPECIAL_ROLES.values())
    return roles


class Tokenizer(ExitStack):
    """Tokenises in two steps, `split` and `fold`. Threads may share one. Closing it stops any segmenter."""

    def __init__(self, text: TextOptions) -> None:
        super().__init__()
        self._text = text = text.resolved()
        self._settings = text.settings()
        self._roles = None if text.tokenizer == "whitespace" else _roles()
        self._segmenter = None
        if text.tokenizer in SEGMENTED:
            source, words, compiled = text.user_dict, [], ""
            if source is not None and not is_compiled(source):
                words = [spelling.normalized(word, self._settings) for word in dictionary_words(source)]
            if text.tokenizer == "ja":
                compiled = self.enter_context(compiled_dictionary(source, words))
            else:
                words = [_JIEBA_COLUMNS.sub("", word) for word in words]
            segmenter = Segmenter(text.tokenizer, bool(text.dictionary_forms), compiled, words)
            self._segmenter = self.enter_context(closing(segmenter))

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
        lines = data.decode().split("\n")
        return "\n".join([spelling.normalized(line, self._settings) for line in lines]).encode()

    def fold(self, tokens: bytes) -> bytes:
        """Lower-case and normalise tokens. It holds the GIL, so pass each distinct token only once."""
        if self._roles is None and not self._text.lowercase:
            return tokens
        folded = spelling.fold(tokens.decode(errors="surrogateescape"), self._settings)
        return folded.encode(errors="surrogateescape")


def _unspaced_script(data: bytes) -> str | None:
    """The name of the script that a block starts in, if it has no spaces between its words."""
    data = data[:_SAMPLE_BYTES]
    if 9 * (len(data) - len(data.translate(None, _LEAD_BYTES))) < len(data) / 2:
        return None
    sample = data.decode(errors="ignore")
    for name, (characters, unspaced_run) in _SCRIPTS.items():
        runs = re.findall(f"[{characters}]+", sample)
        if (size := sum(map(len, runs))) >= max(unspaced_run * len(runs), len(sample) / 3, 1):
            return "Japanese" if name == "Chinese" and 10 * len(_KANA.findall(sample)) > size else name
    return None


def unspaced_tokenizer(data: bytes) -> Literal["ja", "zh"] | None:
    """The tokeniser that segments this block, if it needs one and there is one."""
    return _TOKENIZERS.get(_unspaced_script(data) or "")


def unspaced_warning(data: bytes, text: TextOptions) -> str | None:
    """A warning if the block starts with text that this tokeniser cannot split, or else None."""
    name = None if text.delimiter else _unspaced_script(data)
    if name is None or (name in _TOKENIZERS and text.tokenizer in _TOKENIZERS.values()):
        return None
    fault = f"looks like {name} without spaces between words"
    if name in _TOKENIZERS:
        return f"{fault}; to segment it, pass --tokenizer {_TOKENIZERS[name]}"
    return f"{fault}; segment it first, with another tool"
