"""Segment Japanese with MeCab and Chinese with jieba, in processes of their own, because both hold the GIL.

They are plain child processes on pipes. `multiprocessing` would import the caller's script again, and leave
its workers behind after a kill.
"""

import functools
import os
import queue
import re
import shlex
import subprocess
import sys
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Any, cast

from wordvec_cli.core.errors import WordvecError, import_extra

SEGMENTED = ("ja", "zh")

_MODULES = {"ja": ("fugashi", "unidic_lite"), "zh": ("rjieba",)}
_PROGRAMS = {"ja": "MeCab", "zh": "jieba"}
_SIZE_BYTES = 8
_SURFACE = "%m"
_PART_OF_SPEECH = "%f[0],%f[1],%f[2]"
_DICTIONARY_FORM = "%f[10]"  # UniDic's orthBase: uninflected, in the spelling that the text used
# MeCab slows down on very long input and then gives up, so long lines go to it a few sentences at a time.
_PIECE = re.compile(r".{1,2000}$|.{1,2000}[。！？]|.{1,2000}[、\s]|.{2000}")
_NUMBER = re.compile(r"\d[.,．]\d")
_SPLIT_NUMBER = re.compile(r"(?<=\d) ?([.,．]) ?(?=\d)")
_SPACE_BY_DIGIT = re.compile(r"(?<=[\d.,．])\s+(?=[\d.,．])")


def segmenter_modules(language: str) -> list[Any]:
    return [import_extra(name, language, f"--tokenizer {language}") for name in _MODULES[language]]


class Segmenter:
    """Puts spaces between words. Threads may share one: each uses a process of its own.

    `compiled` is the path of a user dictionary for MeCab.
    """

    def __init__(self, language: str = "ja", dictionary_forms: bool = False, compiled: str = "") -> None:
        segmenter_modules(language)
        self._language = language
        self._arguments = [language, _DICTIONARY_FORM if dictionary_forms else _SURFACE, compiled]
        self._started: list[subprocess.Popen[bytes]] = []
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()

    def __call__(self, text: bytes) -> bytes:
        try:
            process = self._idle.get_nowait()
        except queue.Empty:
            process = start_python(__name__, *self._arguments)
            self._started.append(process)
        with suppress(OSError):  # a dead process shows in the missing answer
            _send(cast(IO[bytes], process.stdin), text)
        segmented = _receive(cast(IO[bytes], process.stdout))
        if segmented is None:
            program = _PROGRAMS[self._language]
            packages = " ".join(_MODULES[self._language]).replace("_", "-")
            remedy = "check that --user-dict was built for unidic-lite" if self._arguments[2] else ""
            raise WordvecError(
                f"--tokenizer {self._language}: {program} stopped ({error_message(process)}); "
                + (remedy or f"check the free memory, or run: pip install --force-reinstall {packages}")
            )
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


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_SIZE_BYTES) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | None:
    header = pipe.read(_SIZE_BYTES)
    message = pipe.read(size := int.from_bytes(header))
    return message if header and len(message) == size else None


@functools.cache
def _line_segmenter(language: str, form: str, user_dict: str) -> Callable[[str], str]:
    parse = _mecab(form, user_dict) if language == "ja" else _jieba()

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


def _jieba() -> Callable[[str], str]:
    (jieba,) = segmenter_modules("zh")
    return lambda text: " ".join(jieba.cut(text))


def segment_here(line: str, settings: Mapping[str, Any]) -> str:
    """Segment a word or two in this process, with no user dictionary."""
    form = _DICTIONARY_FORM if settings.get("dictionary_forms") else _SURFACE
    return _line_segmenter(settings["tokenizer"], form, "")(line)


def part_of_speech(word: str) -> list[str]:
    """UniDic's tags for a Japanese word, the broadest first, such as 名詞, 固有名詞, 人名."""
    return [tag for tag in _mecab(_PART_OF_SPEECH, "")(word).partition(" ")[0].split(",") if tag]


def _serve(language: str, form: str, user_dict: str) -> None:
    segment = _line_segmenter(language, form, user_dict)
    while (text := _receive(sys.stdin.buffer)) is not None:
        _send(sys.stdout.buffer, "\n".join(map(segment, text.decode().split("\n"))).encode())


if __name__ == "__main__":
    _serve(*sys.argv[1:])
