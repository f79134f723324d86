"""Notices text in a script that puts no spaces between words."""

import re
from typing import NamedTuple

from wordvec_cli.core.options.text import TextOptions

_SAMPLE_BYTES = 8192
_KANA = re.compile("[ぁ-ヿｦ-ﾟ]")


class _Script(NamedTuple):
    name: str
    run: re.Pattern[str]
    unspaced_run: int  # characters, well above the mean length of a word


_HAN = _Script("Chinese", re.compile("[々ぁ-ヿ㐀-䶿一-鿿ｦ-ﾟ\U00020000-\U0003ffff]+"), 4)
_SCRIPTS = [
    _HAN,
    _Script("Thai", re.compile("[\u0e01-\u0e4e]+"), 10),
    _Script("Lao", re.compile("[\u0e81-\u0edf]+"), 10),
    _Script("Khmer", re.compile("[\u1780-\u17d3]+"), 11),
    _Script("Burmese", re.compile("[\u1000-\u1049\u1050-\u109f]+"), 11),
    _Script("Tibetan", re.compile("[\u0f0b\u0f0c\u0f40-\u0fbc]+"), 15),
    _Script("a Tai script", re.compile("[\u1950-\u19df\u1a20-\u1a7f]+"), 11),
    _Script("Javanese or Balinese", re.compile("[\u1b00-\u1b4c\ua980-\ua9c0]+"), 12),
    _Script("Yi", re.compile("[\ua000-\ua48c]+"), 4),
]
# All of them lie from U+0E00 on.
_LEAD_BYTES = bytes(range(0xE0, 0xF1))


def unspaced_warning(data: bytes, text: TextOptions) -> str | None:
    """What to say if a block starts with text that this tokeniser cannot split."""
    data = data[:_SAMPLE_BYTES]
    if text.delimiter or 9 * (len(data) - len(data.translate(None, _LEAD_BYTES))) < len(data) / 2:
        return None
    sample = data.decode(errors="ignore")
    for script in _SCRIPTS[text.tokenizer in ("ja", "zh") :]:
        runs = script.run.findall(sample)
        size = sum(map(len, runs))
        if size >= max(script.unspaced_run * len(runs), len(sample) / 3, 1):
            name, remedy = script.name, "segment it first, with a tool for that language"
            if script is _HAN:
                is_japanese = 10 * len(_KANA.findall(sample)) > size
                name = "Japanese" if is_japanese else name
                remedy = f"to segment it, pass --tokenizer {'ja' if is_japanese else 'zh'}"
            return f"looks like {name} without spaces between words; {remedy}"
    return None
