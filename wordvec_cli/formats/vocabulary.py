"""Stanford GloVe's vocabulary: a line of `word count` for each word."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any, TypeAlias

import numpy as np

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.limits import MAX_TOKEN_BYTES, MAX_WORDS
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import log
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.meta import Meta, has_foreign_words, open_described, read_meta
from wordvec_cli.formats.tables import csv_cell
from wordvec_cli.formats.vocabulary_values import vocabulary_of
from wordvec_cli.streams import PathLike, input_name, open_input

KIND = "vocabulary"

_BLOCK = 1 << 20
_SAMPLED_WORDS, _LONGEST_SAMPLED = 32, 100
_SPACE = " \t"  # Stanford's programs take a form feed for a letter
_BOM = "\ufeff"
_NOT_TEXT = "\0\udc80-\udcff"  # NUL, and bytes that are not UTF-8
_WORD = f"[^{_SPACE}\n{_NOT_TEXT}]"
_COUNT = "[0-9]{1,15}"
# At four bytes a character, a word that this accepts is within the limit.
_CLEAN_LINES = re.compile(f"(?:{_WORD}{{1,{MAX_TOKEN_BYTES // 4}}}+ {_COUNT}\n)*+")
_ENTRY = re.compile(f"((?:{_WORD}| )+)\n({_COUNT})(?:\\.0+)?")
_HEADER = re.compile(r"\W*(word|token|term)s?\W+(count|freq|frequency|n)s?\W*", re.IGNORECASE)

VocabularySource: TypeAlias = (
    PathLike | IO[Any] | Vocabulary | Mapping[str, int] | Iterable[tuple[str, int]] | Iterable[str]
)


def write_vocabulary(
    path: PathLike, vocabulary: Vocabulary, tokenizer: dict[str, Any], as_csv: bool = False
) -> None:
    """Write the words with their counts, and beside them the tokeniser's settings."""
    words, separator = vocabulary.words, " "
    if as_csv:
        words, separator = list(map(csv_cell, words)), ","
    elif any(" " in word for word in words):
        separator = "\t"
    with open_described(path, KIND) as (stream, meta):
        stream.write(b"word,count\n" * as_csv)
        for start in range(0, len(vocabulary), _BLOCK):
            part = slice(start, start + _BLOCK)
            entries = zip(words[part], vocabulary.counts[part].tolist(), strict=True)
            stream.write("".join([f"{word}{separator}{count}\n" for word, count in entries]).encode())
        meta.update(tokenizer=tokenizer, words=len(vocabulary), vocabulary_digest=vocabulary.digest)
        meta.update(sample=_sample(vocabulary))


def _sample(vocabulary: Vocabulary) -> dict[str, int]:
    """Some words' counts, mostly of common ones. An edit leaves them be, and another count does not."""
    ranks = np.geomspace(1, len(vocabulary), _SAMPLED_WORDS).round().astype(int) - 1
    sampled = {vocabulary.words[rank]: int(vocabulary.counts[rank]) for rank in ranks}
    return {word: count for word, count in sampled.items() if len(word) <= _LONGEST_SAMPLED}


def is_same_or_edited(path: PathLike, meta: Meta, sample: object) -> bool:
    """Whether the file is the one that `meta` describes, or an edit of it, and not a new count."""
    try:
        vocabulary = read_vocabulary(path)
    except WordvecError:
        return True  # whoever reads it as a vocabulary will name the fault
    if vocabulary.digest == meta.get("vocabulary_digest"):
        return True
    sample = sample if isinstance(sample, dict) else {}
    entries = zip(vocabulary.words, vocabulary.counts.tolist(), strict=True)
    recounted = [count != sample[word] for word, count in entries if word in sample]
    only_added = bool(sample) and recounted == [False] * len(sample)
    if 4 * sum(recounted) > len(recounted) or (not only_added and has_foreign_words(meta, vocabulary.words)):
        return False
    log.info(f"{input_name(path)}: edited since it was counted; it keeps the tokeniser of its .meta.json")
    return True


def read_vocabulary_meta(path: PathLike) -> Meta:
    """The file's description, or nothing. It still counts after an edit, which keeps the tokeniser."""
    return read_meta(path, tokenizer=dict) or {}


def read_vocabulary(source: VocabularySource) -> Vocabulary:
    """A file as `vocab`, Stanford's tools, an editor or a spreadsheet saves it, or a Python value."""
    if isinstance(source, str | os.PathLike):
        with open_input(source) as stream:
            return _read(io.TextIOWrapper(stream, "utf-8", "surrogateescape"), stream.label)
    if (read := getattr(source, "read", None)) is None:
        return vocabulary_of(source)
    label, content = str(getattr(source, "name", "the vocabulary")), read()
    text = content if isinstance(content, str) else content.decode(errors="surrogateescape")
    return _read(io.StringIO(text, newline=None), label)


def _read(text: IO[str], label: str) -> Vocabulary:
    parser = _LooseParser(label)
    words: list[str] = []
    counts, line_numbers = [], []
    for first_line, block in _blocks(text):
        if _CLEAN_LINES.fullmatch(block):
            fields = block.replace("\n", " ").split(" ")[:-1]
            line_numbers.append(np.arange(first_line, first_line + len(fields) // 2))
        else:
            fields, numbers = parser(block, first_line, may_have_header=not words)
            line_numbers.append(np.array(numbers, np.int64))
        words += fields[::2]
        counts.append(np.array(list(map(int, fields[1::2])), np.int64))
        if len(words) > MAX_WORDS:
            raise WordvecError(f"{label}: more than {MAX_WORDS:,} words, the limit; keep the most frequent")
    if not words:
        raise WordvecError(f"{label}: the vocabulary is empty; make one with 'wordvec vocab'")
    _drop_marks(words)
    if len(set(words)) < len(words):
        first_seen: dict[str, int] = {}
        for word, line in zip(words, np.concatenate(line_numbers).tolist(), strict=True):
            if first_seen.setdefault(word, line) != line:
                raise WordvecError(
                    f"{label}: line {line}: repeated word {quoted(word)} (first on line {first_seen[word]}); "
                    "keep one of the two"
                )
    vocabulary = Vocabulary(words, np.concatenate(counts))
    if not vocabulary.counts.any():
        raise WordvecError(f"{label}: every count is 0; give each word's count, as 'wordvec vocab' does")
    return vocabulary


def _blocks(text: IO[str]) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with its first line's number."""
    line = 1
    while block := text.read(_BLOCK):
        block = (block + text.readline(2 * MAX_TOKEN_BYTES)).removesuffix("\n") + "\n"
        yield line, block
        line += block.count("\n")


def _drop_marks(words: list[str]) -> None:
    """Stanford's programs count a corpus's byte-order mark as a letter. It stays if it tells words apart."""
    marked = [index for index, word in enumerate(words) if _BOM in word]
    taken = {"", *words} if marked else set()
    for index in marked:
        if (bare := words[index].replace(_BOM, "")) not in taken:
            words[index] = bare
            taken.add(bare)


class _LooseParser:
    """For lines that are not plain `word count`. Under a header, they are surely a table's."""

    def __init__(self, label: str) -> None:
        self._label, self._has_header = label, False

    def __call__(self, block: str, first_line: int, may_have_header: bool) -> tuple[list[str], list[int]]:
        """Words and counts in turn, and each word's line number."""
        fields: list[str] = []
        numbers = []
        for number, raw in enumerate(block.split("\n"), first_line):
            line = raw.replace(_BOM, "").strip(_SPACE).rstrip(_SPACE + "\v\f")
            is_clean = not self._has_header and _CLEAN_LINES.fullmatch(raw + "\n")
            if entry := raw.split(" ") if is_clean else self._entry(line):
                fields += entry
                numbers.append(number)
            elif may_have_header and not fields and _HEADER.fullmatch(line):
                self._has_header = True
            elif line.strip(',;"'):
                raise WordvecError(f"{self._label}: line {number}: {_fault(line)}")
        return fields, numbers

    def _entry(self, line: str) -> list[str] | None:
        if len(line) > 2 * MAX_TOKEN_BYTES:
            return None
        for cells in self._readings(line):
            match = _ENTRY.fullmatch("\n".join(cell.strip(_SPACE) for cell in cells if cell))
            if match and len(match[1].encode()) <= MAX_TOKEN_BYTES:
                return list(match.groups())
        return None

    def _readings(self, line: str) -> Iterator[list[str]]:
        """Plain fields come first, since commas and quotes may be part of a word."""
        yield re.split(f"[{_SPACE}]+", line)
        yield line.split("\t")
        for delimiter in ",;\t ":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " ")) or [""]
            if self._has_header and cells[0].startswith("'") and csv_cell(cells[0][1:]) == csv_cell(cells[0]):
                cells[0] = cells[0][1:]  # the apostrophe that kept a spreadsheet from running it
            if self._has_header or line.startswith('"') or " " not in cells[0].strip():  # unlike `a 1,5`
                yield cells


def _fault(line: str) -> str:
    if re.search(f"[{_NOT_TEXT}]", line):
        return "not UTF-8 text; a vocabulary is lines of 'word count', saved as UTF-8"
    fields = re.split(f"[{_SPACE}]+", line)
    if len(fields[0].encode()) > MAX_TOKEN_BYTES:
        return f"a word of more than {MAX_TOKEN_BYTES:,} bytes, the limit; remove it"
    if len(fields) == 2:
        return f"the count in {quoted(line)} is not a whole number of up to 15 digits; write 'word count'"
    return (
        f"expected a word and its count, found {len(fields)} field{'s' * (len(fields) > 1)} "
        f"in {quoted(line)}; give a vocabulary, as 'wordvec vocab' writes; a word with spaces needs a tab"
    )
