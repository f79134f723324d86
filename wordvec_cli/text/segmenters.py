"""Segment Japanese with MeCab, in processes of its own, because fugashi holds the GIL.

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

SEGMENTED = ("ja",)

_SIZE_BYTES = 8
_SURFACE = "%m"
_DICTIONARY_FORM = "%f[10]"  # UniDic's orthBase: uninflected, in the spelling that the text used
# MeCab slows down on very long input and then gives up, so long lines go to it a few sentences at a time.
_PIECE = re.compile(r".{1,2000}$|.{1,2000}[。！？]|.{1,2000}[、\s]|.{2000}")


def _mecab_modules() -> list[Any]:
    return [import_extra(name, "ja", "--tokenizer ja") for name in ("fugashi", "unidic_lite")]


class Segmenter:
    """Puts spaces between words. Threads may share one; it starts a process for each that it needs."""

    def __init__(self, dictionary_forms: bool) -> None:
        _mecab_modules()
        self._form = _DICTIONARY_FORM if dictionary_forms else _SURFACE
        self._started: list[subprocess.Popen[bytes]] = []
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()

    def __call__(self, text: bytes) -> bytes:
        try:
            process = self._idle.get_nowait()
        except queue.Empty:
            process = self._start()
        with suppress(OSError):  # a dead process shows in the missing answer
            _send(cast(IO[bytes], process.stdin), text)
        segmented = _receive(cast(IO[bytes], process.stdout))
        if segmented is None:
            last_words = process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            raise WordvecError(
                f"--tokenizer ja: MeCab stopped ({last_words or f'status {process.returncode}'}); "
                "check the free memory, or run: pip install --force-reinstall fugashi unidic-lite"
            )
        self._idle.put(process)
        return segmented

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._form],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._started.append(process)
        return process

    def close(self) -> None:
        for process in self._started:
            with suppress(OSError), process:
                process.kill()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_SIZE_BYTES) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | None:
    header = pipe.read(_SIZE_BYTES)
    message = pipe.read(size := int.from_bytes(header))
    return message if header and len(message) == size else None


@functools.cache
def _mecab(form: str) -> Callable[[str], str]:
    fugashi, unidic = _mecab_modules()
    settings = ["-d", unidic.DICDIR, "-r", os.path.join(unidic.DICDIR, "mecabrc"), "-O", ""]
    formats = ["-F", form + r"\s", "-U", _SURFACE + r"\s", "-E", r"\s"]
    parse = fugashi.GenericTagger(shlex.join(settings + formats)).parse
    return lambda line: " ".join(map(parse, _PIECE.findall(unicodedata.normalize("NFC", line))))


def segment_here(line: str, settings: Mapping[str, Any]) -> str:
    return _mecab(_DICTIONARY_FORM if settings.get("dictionary_forms") else _SURFACE)(line)


def _serve(form: str) -> None:
    while (text := _receive(sys.stdin.buffer)) is not None:
        _send(sys.stdout.buffer, "\n".join(map(_mecab(form), text.decode().split("\n"))).encode())


if __name__ == "__main__":
    _serve(sys.argv[1])
