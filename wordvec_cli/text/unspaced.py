"""Notices text in a script that puts no spaces between words."""

import re
from typing import Literal

from wordvec_cli.core.options.text import TextOptions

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
