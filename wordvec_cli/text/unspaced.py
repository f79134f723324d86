"""Notices text in a script that puts no spaces between words."""

import re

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
# All of them lie from U+0E00 on.
_LEAD_BYTES = bytes(range(0xE0, 0xF1))


def unspaced_warning(data: bytes, text: TextOptions) -> str | None:
    """A warning if the block starts with text that this tokeniser cannot split, or else None."""
    data = data[:_SAMPLE_BYTES]
    if text.delimiter or 9 * (len(data) - len(data.translate(None, _LEAD_BYTES))) < len(data) / 2:
        return None
    sample = data.decode(errors="ignore")
    for name, (characters, unspaced_run) in _SCRIPTS.items():
        runs = re.findall(f"[{characters}]+", sample)
        size = sum(map(len, runs))
        if size < max(unspaced_run * len(runs), len(sample) / 3, 1):
            continue
        if name != "Chinese":
            return f"looks like {name} without spaces between words; segment it first, with another tool"
        if text.tokenizer not in ("ja", "zh"):
            name, flag = ("Japanese", "ja") if 10 * len(_KANA.findall(sample)) > size else (name, "zh")
            return f"looks like {name} without spaces between words; to segment it, pass --tokenizer {flag}"
    return None
