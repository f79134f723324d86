"""Segment Japanese with MeCab and Chinese with jieba, in processes of their own, because both hold the GIL.

They are plain child processes on pipes. `multiprocessing` would import the caller's script again, and leave
its workers behind after a kill.
"""

import functools
import marshal
import os
import queue
import re
import shlex
import subprocess
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import IO, Any, cast

from wordvec_cli.core.messages import WordvecError, import_extra
from wordvec_cli.core.spelling import prose_words

SEGMENTED = ("ja", "zh")

_MODULES = {"ja": ("fugashi", "unidic_lite"), "zh": ("rjieba", "opencc")}
_PROGRAMS = {"ja": "MeCab", "zh": "jieba"}
_SURFACE = "%m"
_PART_OF_SPEECH = "%f[0],%f[1],%f[2]"
_DICTIONARY_FORM = "%f[10]"  # UniDic's orthBase: uninflected, in the spelling that the text used
# MeCab slows down on very long input and then gives up, so long lines go to it a few sentences at a time.
_PIECE = re.compile(r".{1,2000}$|.{1,2000}[。！？]|.{1,2000}[、\s]|.{2000}")
_JIEBA_WORD = re.compile("[一-鿿A-Za-z0-9]+")
_WITHIN_LATIN_WORD = re.compile("(?<=[A-Za-z0-9])[A-Za-z0-9]")
_NUMBER = re.compile(r"\d[.,．]\d")
_SPLIT_NUMBER = re.compile(r"(?<=\d) ?([.,．]) ?(?=\d)")
_SPACE_BY_DIGIT = re.compile(r"(?<=[\d.,．])\s+(?=[\d.,．])")


def segmenter_modules(language: str) -> list[Any]:
    return [import_extra(name, language, f"--tokenizer {language}") for name in _MODULES[language]]


def is_literal(word: str, language: str) -> bool:
    """Whether a user's word must be cut out of the text first, since it has punctuation, say."""
    return not _JIEBA_WORD.fullmatch(word) if language == "zh" else prose_words(word) != [word]


class Segmenter:
    """Puts spaces between words. Threads may share one: each uses a process of its own.

    `words` are the user's own. MeCab needs them `compiled` too, in the file of that path. A literal one (see
    `is_literal`) comes back between two NULs.
    """

    def __init__(self, language: str, dictionary_forms: bool, compiled: str, words: Sequence[str]) -> None:
        segmenter_modules(language)
        self._language, self._words = language, list(words)
        self._arguments = [language, _DICTIONARY_FORM if dictionary_forms else _SURFACE, compiled]
        self._started: list[subprocess.Popen[bytes]] = []
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()

    def __call__(self, text: bytes) -> bytes:
        messages: list[Any] = [text]
        try:
            process = self._idle.get_nowait()
        except queue.Empty:
            self._started.append(process := start_python(__name__, *self._arguments))
            messages.insert(0, self._words)
        try:
            for message in messages:
                _send(cast(IO[bytes], process.stdin), message)
            segmented: bytes = marshal.load(cast(IO[bytes], process.stdout))
        except (OSError, EOFError, ValueError):
            program = _PROGRAMS[self._language]
            packages = " ".join(_MODULES[self._language]).replace("_", "-")
            remedy = "check that --user-dict was built for unidic-lite" if self._arguments[2] else ""
            raise WordvecError(
                f"--tokenizer {self._language}: {program} stopped ({error_message(process)}); "
                + (remedy or f"check the free memory, or run: pip install --force-reinstall {packages}")
            ) from None
        self._idle.put(process)
        return segmented

    def close(self) -> None:
        for process in self._started:
            with suppress(OSError), process:
                process.kill()


def start_python(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )


def error_message(process: subprocess.Popen[bytes]) -> str:
    """Wait for a process to end, and return the last line of its standard error, or else its status."""
    lines = process.communicate()[1].decode(errors="replace").strip("\n- ").splitlines()
    return lines[-1] if lines else f"status {process.returncode}"


def _send(pipe: IO[bytes], message: Any) -> None:
    marshal.dump(message, pipe)
    pipe.flush()


@functools.cache
def _line_segmenter(language: str, form: str, user_dict: str, *words: str) -> Callable[[str], str]:
    parse = _mecab(form, user_dict) if language == "ja" else _jieba(words)

    def spaced(text: str) -> str:
        return " ".join(map(parse, _PIECE.findall(text)))

    def segment(line: str) -> str:
        line = unicodedata.normalize("NFC", line)
        if not _NUMBER.search(line):
            return spaced(line)
        # Put 3.5 together again. Spaces that the text itself had there are kept, by cutting at them first.
        parts = map(spaced, _SPACE_BY_DIGIT.split(line))
        return " ".join(_SPLIT_NUMBER.sub(r"\1", part) for part in parts)

    return segment


@functools.cache
def _mecab(form: str, user_dict: str) -> Callable[[str], str]:
    fugashi, unidic = segmenter_modules("ja")
    settings = ["-d", unidic.DICDIR, "-r", os.path.join(unidic.DICDIR, "mecabrc"), "-O", ""]
    unknown = _SURFACE if form == _DICTIONARY_FORM else form
    formats = ["-F", form + r"\s", "-U", unknown + r"\s", "-E", r"\s"]
    tagger = fugashi.GenericTagger(shlex.join(settings + formats + (["-u", user_dict] if user_dict else [])))
    return cast(Callable[[str], str], tagger.parse)


def _jieba(words: Sequence[str]) -> Callable[[str], str]:
    """Return a Chinese segmenter that cuts text as its simplified form, which is what jieba knows."""
    rjieba, opencc = segmenter_modules("zh")
    # A character that GB 2312 has is simplified already, whatever else it may stand for.
    traditional = [one for one in map(chr, range(0x4E00, 0xA000)) if not one.encode("gb2312", "ignore")]
    simplified = opencc.OpenCC("t2s").convert(" ".join(traditional)).split()
    table = {ord(old): new for old, new in zip(traditional, simplified, strict=True) if old != new}
    jieba = rjieba.Jieba() if words else rjieba
    for word in words:
        jieba.add_word(word.translate(table), None, None)  # jieba picks a frequency that keeps it whole.

    def parse(text: str) -> str:
        cut = jieba.cut(plain := text.translate(table))
        if plain != text:
            cut = [text[start:stop] for start, stop in pairwise(accumulate(map(len, cut), initial=0))]
        return " ".join(cut)

    return parse


def _around_literals(segment: Callable[[str], str], words: set[str]) -> Callable[[str], str]:
    """Segment only the text between `words`, the longest first. None is found inside a Latin word."""
    sizes = sorted(set(map(len, words)), reverse=True)
    starts = re.compile("[" + "".join({re.escape(word[0]) for word in words}) + "]")

    def pieces(line: str) -> Iterator[str]:
        done = 0
        for start in (found.start() for found in starts.finditer(line)):
            for word in (line[start : start + size] for size in sizes):
                if start >= done and word in words:
                    edges = (start, start + len(word))
                    if not any(_WITHIN_LATIN_WORD.match(line, edge) for edge in edges):
                        yield from (segment(line[done:start]), f"\0{word}\0")
                        done = edges[1]
        yield segment(line[done:])

    return lambda line: " ".join(pieces(unicodedata.normalize("NFC", line)))


def segment_here(line: str, settings: Mapping[str, Any]) -> str:
    """Segment a word or two in this process, with no user dictionary."""
    form = _DICTIONARY_FORM if settings.get("dictionary_forms") else _SURFACE
    return _line_segmenter(settings["tokenizer"], form, "")(line)


def part_of_speech(word: str) -> list[str]:
    """UniDic's tags for a Japanese word, the broadest first, such as 名詞, 固有名詞, 人名."""
    return [tag for tag in _mecab(_PART_OF_SPEECH, "")(word).partition(" ")[0].split(",") if tag]


def _serve(language: str, form: str, user_dict: str) -> None:
    words = marshal.load(sys.stdin.buffer)
    literals = {word for word in words if is_literal(word, language)}
    segment = _line_segmenter(language, form, user_dict, *(word for word in words if word not in literals))
    segment = _around_literals(segment, literals) if literals else segment
    with suppress(EOFError):
        while True:
            lines = marshal.load(sys.stdin.buffer).decode().split("\n")
            _send(sys.stdout.buffer, "\n".join(map(segment, lines)).encode())


if __name__ == "__main__":
    _serve(*sys.argv[1:])
