"""Reads `--user-dict`, and compiles Japanese words into a dictionary that MeCab consults beside its own."""

import csv
import os
import re
import shlex
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordvec_cli.core.messages import WordvecError, quoted
from wordvec_cli.formats.lists import Lines, load, source_name, split_cells
from wordvec_cli.formats.word_lists import read_words
from wordvec_cli.streams import format_suffix, open_input, reporting
from wordvec_cli.streams.temporary import temporary_folder
from wordvec_cli.text.segmenters import error_message, is_literal, segmenter_modules, start_python

_PROPER_NOUN = "名詞,固有名詞,一般,*,*,*"
# An entry costs less than any two of UniDic's words, but too much to win by cutting a neighbour in two.
_COST = 1000
_MECAB_COLUMNS = re.compile(r",-?\d+,[^\d,]+,|,[^,]*,[ァ-ー ]+,")  # A cost and a tag, or a reading.


def is_compiled(source: object) -> bool:
    return isinstance(source, str) and source.lower().endswith(".dic")


def _entry(line: str, is_csv: bool) -> str:
    """The word on a line. Outside CSV, a comma belongs to the word unless MeCab's columns follow."""
    first = split_cells(line, ",")[0]
    return first if is_csv or line.startswith('"') or _MECAB_COLUMNS.search(line) else line.partition("\t")[0]


def dictionary_words(source: Any) -> list[str]:
    """The words of a user dictionary: a list, or the first column of MeCab's CSV."""
    content = load(source, source_name(source, "words"))
    if isinstance(content, Lines):
        is_csv = format_suffix(source) == ".csv"
        content = [_entry(line, is_csv) for line in content.values()]
    return list(dict.fromkeys(unicodedata.normalize("NFC", word) for word in read_words(content)))


@contextmanager
def compiled_dictionary(source: Any, words: list[str]) -> Iterator[str]:
    """Give the path of a `.dic` file for MeCab: `source` itself, or else one compiled from its `words`."""
    if is_compiled(source):
        with open_input(source):  # names a missing file
            yield source
        return
    if not (words := [word for word in words if not is_literal(word, "ja")]):
        yield ""
        return
    with temporary_folder(None, "hold --user-dict") as folder:
        with reporting(folder, "hold --user-dict"):
            _write_entries(os.path.join(folder, "user.csv"), words)
        with start_python(__name__, folder) as compiler:  # it prints, and exits on failure
            cause = error_message(compiler)
        if compiler.returncode:
            raise WordvecError(f"{source_name(source, 'words')}: MeCab refused it ({quoted(cause)})")
        yield os.path.join(folder, "user.dic")


def _write_entries(path: str, words: list[str]) -> None:
    fixed = [*(_context_id(f"{side}-id.def") for side in ("left", "right")), _COST, *_PROPER_NOUN.split(",")]
    with open(path, "w", encoding="utf-8", newline="") as file:
        rows = ([word, *fixed, "*", word, word, "*", word] for word in words)
        csv.writer(file, lineterminator="\n").writerows(rows)


def _context_id(name: str) -> str:
    with open(os.path.join(segmenter_modules("ja")[1].DICDIR, name), encoding="utf-8") as file:
        return next(line.split()[0] for line in file if line.split()[1].startswith(_PROPER_NOUN))


def _compile(folder: str) -> None:
    fugashi, unidic = segmenter_modules("ja")
    os.chdir(folder)
    fugashi.build_dictionary(f"mecab -f utf8 -t utf8 -d {shlex.quote(unidic.DICDIR)} -u user.dic user.csv")


if __name__ == "__main__":
    _compile(sys.argv[1])
