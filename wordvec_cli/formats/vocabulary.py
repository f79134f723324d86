"""Vocabularies: Stanford GloVe's file of `word count` lines, and the Python values that stand for one."""

import numbers
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import IO, Any, TypeAlias

import numpy as np

from wordvec_cli.core.arrays import slices
from wordvec_cli.core.limits import MAX_TOKEN_BYTES, MAX_WORDS
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted, wrong_type
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.lists import MAX_LIST_BYTES, choose_separator, items_of, split_cells
from wordvec_cli.formats.meta import Meta, has_foreign_words, open_with_meta, read_meta, stored_meta
from wordvec_cli.formats.tables import csv_cell
from wordvec_cli.formats.word_lists import read_words
from wordvec_cli.streams import PathLike, input_name, is_path, is_regular_file, open_input
from wordvec_cli.streams.inputs import decoded, whole_lines

KIND = "vocabulary"

_BLOCK = 1 << 20
_SAMPLED_WORDS, _LONGEST_SAMPLED = 32, 100
_BOM = "\ufeff"
# Stanford's programs take a form feed for a letter. A word that this accepts is within the limit in bytes.
_PLAIN_LINES = re.compile(f"(?:[^ \t\n]{{1,{MAX_TOKEN_BYTES // 4}}}+ [0-9]{{1,15}}\n)*+")
_COUNT = re.compile(r"([0-9]{1,15})(?:\.0+)?")
_HEADER = re.compile(r"\W*(word|token|term)s?\W+(count|freq|frequency|n)s?\W*", re.IGNORECASE)
_ACCEPTED = "a path, an open file, a Vocabulary, {word: count}, a list of (word, count) or a list of words"

VocabularySource: TypeAlias = (
    PathLike | IO[Any] | Vocabulary | Mapping[str, int] | Iterable[tuple[str, int]] | Iterable[str]
)


def write_vocabulary(
    path: PathLike, vocabulary: Vocabulary, tokenizer: dict[str, Any], as_csv: bool = False
) -> None:
    """Write the words with their counts, and the tokeniser's settings in the metadata file."""
    words, separator = vocabulary.words, " "
    if as_csv:
        words, separator = list(map(csv_cell, words)), ","
    elif any(" " in word for word in words):
        separator = "\t"
    with open_with_meta(path, KIND) as (stream, meta):
        stream.write(b"word,count\n" * as_csv)
        for part in slices(len(vocabulary), _BLOCK):
            entries = zip(words[part], vocabulary.counts[part].tolist(), strict=True)
            stream.write("".join([f"{word}{separator}{count}\n" for word, count in entries]).encode())
        meta.update(tokenizer=tokenizer, words=len(vocabulary), vocabulary_digest=vocabulary.digest)
        # An edit leaves these words' counts as they are, and counting another corpus does not.
        ranks = np.geomspace(1, len(vocabulary), _SAMPLED_WORDS).round().astype(int) - 1
        sample = {vocabulary.words[rank]: int(vocabulary.counts[rank]) for rank in ranks}
        meta["sample"] = {word: count for word, count in sample.items() if len(word) <= _LONGEST_SAMPLED}


def read_vocabulary_meta(path: PathLike) -> Meta:
    """Return a vocabulary's metadata, if any. It still holds after an edit, but not after a new count."""

    def is_edited(meta: Meta, sample: Mapping[str, int]) -> bool:
        try:
            vocabulary = read_vocabulary(path)
        except WordvecError:
            return True  # whoever reads it as a vocabulary will name the fault
        if vocabulary.digest == meta.get("vocabulary_digest"):
            return True
        entries = zip(vocabulary.words, vocabulary.counts.tolist(), strict=True)
        recounted = [count != sample[word] for word, count in entries if word in sample]
        only_added = bool(sample) and recounted == [False] * len(sample)
        is_recounted = 4 * sum(recounted) > len(recounted)
        if is_recounted or (not only_added and has_foreign_words(meta, vocabulary.words)):
            return False
        log.info(f"{input_name(path)}: edited since it was counted; it keeps the tokeniser of its .meta.json")
        return True

    return read_meta(path, is_edited, tokenizer=dict, sample=dict) or {}


def read_listed_words(path: PathLike) -> list[str]:
    """Return the entries of a word list, or the words of a file that is surely a vocabulary."""
    is_large = is_regular_file(path) and os.path.getsize(path) > MAX_LIST_BYTES
    is_vocabulary = is_large or stored_meta(path).get("kind") == KIND
    return read_vocabulary(path).words if is_vocabulary else read_words(path)


def without_counts(entries: list[str], is_word: Callable[[str], bool]) -> list[str]:
    """Return a list's entries or, if they are lines of `word count` and not like `iPhone 11`, their words."""
    lines = [re.fullmatch(r"([^ ]+) +([0-9]{1,15})", entry) for entry in entries]
    counted = {line[1]: int(line[2]) for line in lines if line}
    counts = list(counted.values())
    fewest = 3 if counts == sorted(counts, reverse=True) else 20
    if len(counted) < max(len(entries), fewest) or any(map(is_word, entries[:100])):
        return entries
    log.info(f"lines such as {quoted(entries[0])} are taken as a vocabulary's words and counts")
    return list(counted)


def read_vocabulary(source: VocabularySource) -> Vocabulary:
    """Read a file as `vocab`, Stanford's tools, an editor or a spreadsheet saves it, or a Python value."""
    if is_path(source):
        with open_input(source) as stream:
            return _from_file(stream.chunks(_BLOCK), stream.label)
    if (read := getattr(source, "read", None)) is None:
        return _from_value(source)
    content = read()
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return _from_file([data], str(getattr(source, "name", "the vocabulary")))


def _from_file(chunks: Iterable[bytes], label: str) -> Vocabulary:
    words: list[str] = []
    counts, line_numbers = [], []
    for fields, lines in _parsed_blocks(chunks, label):
        words += fields[::2]
        counts.append(np.array(list(map(int, fields[1::2])), np.int64))
        line_numbers.append(lines)
        if len(words) > MAX_WORDS:
            raise WordvecError(f"{label}: more than {MAX_WORDS:,} words, the limit; keep the most frequent")
    if not words:
        raise WordvecError(f"{label}: the vocabulary is empty; make one with 'wordvec vocab'")
    # Stanford's programs count a corpus's byte-order mark as a letter. It stays if it tells words apart.
    marked = [index for index, word in enumerate(words) if _BOM in word]
    taken = {"", *words} if marked else set()
    for index in marked:
        if (bare := words[index].replace(_BOM, "")) not in taken:
            words[index] = bare
            taken.add(bare)
    if len(set(words)) < len(words):
        first_seen: dict[str, int] = {}
        for word, line in zip(words, chain(*line_numbers), strict=True):
            if first_seen.setdefault(word, line) != line:
                raise WordvecError(
                    f"{label}: line {line}: repeated word {quoted(word)} (first on line {first_seen[word]}); "
                    "keep one of the two"
                )
    vocabulary = Vocabulary(words, np.concatenate(counts), name=label)
    if not vocabulary.counts.any():
        raise WordvecError(f"{label}: every count is 0; give each word's count, as 'wordvec vocab' does")
    return vocabulary


def _parsed_blocks(chunks: Iterable[bytes], label: str) -> Iterator[tuple[list[str], Iterable[int]]]:
    """Yield for each block its words and counts in turn, and each word's line number."""
    too_long = f"a word of more than {MAX_TOKEN_BYTES:,} bytes is past the limit; remove it"
    separator, has_header = "", False
    for data, lines in whole_lines(decoded(chunks, label, keep_boms=True), label, _BLOCK, too_long):
        block = data.decode()
        if separator in ("", " ") and not has_header and _PLAIN_LINES.fullmatch(block):
            separator = " "
            yield block.replace("\n", " ").split(" ")[:-1], lines
            continue
        numbered = zip(lines, block.split("\n"), strict=False)
        rows = {at: line for at, line in numbered if line.strip(' \t,;"\ufeff')}
        if rows and not separator:
            separator = choose_separator(rows.values(), 2)
            if has_header := bool(_HEADER.fullmatch(rows[min(rows)])):
                del rows[min(rows)]
        fields = []
        for at, line in rows.items():
            word, *rest = _cells(line, separator, has_header) or [""]
            if len(word.encode()) > MAX_TOKEN_BYTES:
                raise WordvecError(f"{label}: line {at}: {too_long}")
            if len(rest) != 1 or not (count := _COUNT.fullmatch(rest[0].rstrip("\v\f"))):
                raise WordvecError(
                    f"{label}: line {at}: expected a word and its count, a whole number of up to 15 digits; "
                    f"found {quoted(line)}; a word with spaces needs a tab before its count"
                )
            fields += [word, count[1]]
        yield fields, list(rows)


def _cells(line: str, separator: str, has_header: bool) -> list[str]:
    """Split a line. In Stanford's layout quotes are part of a word; in a table they are CSV's."""
    if separator in " \t" and not has_header:
        plain = [cell.strip(" ") for cell in line.split("\t" if "\t" in line.strip(" \t") else " ")]
        if len(plain := [cell.strip("\t") for cell in plain if cell.strip("\t")]) == 2:
            return plain
    if separator == "," and not has_header and re.search(r" \d+,\d+$", line):
        return [line]  # the comma of `a 1,5` may be a decimal mark
    cells = list(filter(None, split_cells(line.replace(_BOM, ""), separator)))
    if has_header and cells and cells[0][0] == "'" and csv_cell(cells[0][1:]) == csv_cell(cells[0]):
        cells[0] = cells[0][1:]  # the apostrophe that kept a spreadsheet from running it
    return cells


def _from_value(value: Any) -> Vocabulary:
    """Make a vocabulary in the order given. A Counter is ordered as `vocab` would, and a set is sorted."""
    if isinstance(value, Vocabulary):
        if len(value.counts) != len(value.words):
            raise OptionError(f"the vocabulary has {len(value):,} words but {len(value.counts):,} counts")
        _checked_words(value.words)
        return value
    if not isinstance(value, Iterable) or isinstance(value, bytes) or hasattr(value, "columns"):
        raise wrong_type("a vocabulary", _ACCEPTED, value)
    entries = list(value.items()) if isinstance(value, Mapping) else items_of(value)
    if all(isinstance(entry, str) for entry in entries):
        return Vocabulary(_checked_words(entries), np.ones(len(entries), np.int64), is_counted=False)
    for entry in entries:
        count = entry[1] if isinstance(entry, tuple | list) and len(entry) == 2 else None
        if not (isinstance(count, numbers.Integral) and _COUNT.fullmatch(str(count))):
            raise OptionError(f"a vocabulary must be {_ACCEPTED}; found the entry {quoted(entry)}")
    if isinstance(value, Counter):
        entries.sort(key=lambda entry: (-entry[1], str(entry[0])))
    words, counts = zip(*entries, strict=True)
    if not any(counts):
        raise OptionError("every count in the vocabulary is 0; give each word's count, or the words alone")
    return Vocabulary(_checked_words(words), np.array(counts, np.int64))


def _checked_words(given: Iterable[Any]) -> list[str]:
    words: dict[str, None] = {}
    for word in given:
        is_text = isinstance(word, str) and not re.search("[\n\0\ud800-\udfff]", word)
        if not (is_text and 0 < len(word.encode()) <= MAX_TOKEN_BYTES):
            raise OptionError(
                f"the vocabulary's {quoted(word)} is not a word: a string of 1 to {MAX_TOKEN_BYTES:,} bytes, "
                "with no line end or NUL"
            )
        if word in words:
            raise OptionError(f"the vocabulary repeats {quoted(word)}; keep one of the two")
        words[str(word)] = None
    if not 0 < len(words) <= MAX_WORDS:
        raise OptionError(f"a vocabulary must have from 1 to {MAX_WORDS:,} words, not {len(words):,}")
    return list(words)
