"""Stanford GloVe's co-occurrence records, and a table of them for people to read."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import RECORD, Cooccurrences
from wordvec_cli.core.limits import MAX_WORDS
from wordvec_cli.core.messages import WordvecError, quoted
from wordvec_cli.core.options.corpus import CooccurOptions, TextOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.meta import Meta, open_with_meta, read_meta
from wordvec_cli.formats.tables import csv_cell
from wordvec_cli.streams import Input, PathLike, choose_format, meta_path, open_input, reporting

KIND = "cooccurrences"

_FOLD = 512  # records side by side in the quick check
_CHECKED_AT_ONCE = 64 * _FOLD  # few enough to stay in the cache between its two passes
_INFINITY_HIGH_BITS = 0x7FF00000
_REMEDY = "run 'wordvec cooccur' again"

Encoded = tuple[int, memoryview]  # a count of records, and their bytes in the file


class CooccurJob(NamedTuple):
    """The settings for counting co-occurrences: which words, how to tokenise, and the window."""

    vocabulary: Vocabulary
    text: TextOptions
    options: CooccurOptions


class CooccurrenceReader:
    """Reads a file's records in order, and checks them.

    `records` is their number, if that is known before reading. `meta` is empty without a `.meta.json`.
    """

    def __init__(self, stream: Input, path: PathLike, vocabulary: Vocabulary | None) -> None:
        self.label = stream.label
        self.meta: Meta = read_meta(path, records=int, vocabulary_digest=str, tokenizer=dict) or {}
        self.records: int | None = self.meta.get("records")
        self.has_ranges = stream.plain_size is not None
        self._stream, self._lock = stream, threading.Lock()
        self._meta_path, self._vocabulary = meta_path(path), vocabulary
        self._words = MAX_WORDS if vocabulary is None else len(vocabulary)

        self._check_kind(stream.peek(RECORD.itemsize)[: RECORD.itemsize])
        if stream.plain_size is not None:
            self._check_size(stream.plain_size)
            self.records = stream.plain_size // RECORD.itemsize
        if vocabulary and self.meta.get("vocabulary_digest") not in (None, vocabulary.digest):
            raise WordvecError(
                f"{self.label} and {vocabulary.name} do not match: {self._meta_path} names another "
                f"vocabulary; give the one that was used for counting, or {_REMEDY}"
            )

    def blocks(self, size: int = 1 << 18) -> Iterator[Cooccurrences]:
        """Read the file once, in new arrays of `size` records. Only the last is shorter."""
        done = 0
        while True:
            block = np.empty(size, RECORD)
            filled = self._stream.readinto(block.view(np.uint8).data)
            if filled < block.nbytes:
                self._check_size(done * RECORD.itemsize + filled)
                block = block[: filled // RECORD.itemsize]
            self._check_records(block, done)
            done += len(block)
            if len(block):
                yield block
            if len(block) < size:
                return

    def read_range(self, start: int, stop: int, out: Cooccurrences | None = None) -> Cooccurrences:
        """Read records `start` to `stop`, into `out` if given. It needs `has_ranges`, and is thread-safe."""
        count = max(min(stop, self.records or 0) - start, 0)
        block = np.empty(count, RECORD) if out is None else out[:count]
        rest, offset = block.view(np.uint8).data, start * RECORD.itemsize
        while rest:
            with reporting(self.label, "read"):
                filled = self._read_at(rest, offset)
            if not filled:
                raise WordvecError(f"{self.label}: cut short while it was being read; {_REMEDY}")
            rest, offset = rest[filled:], offset + filled
        self._check_records(block, start)
        return block

    def _read_at(self, buffer: memoryview, offset: int) -> int:
        descriptor = self._stream.fileno()
        if hasattr(os, "preadv"):
            return os.preadv(descriptor, [buffer[: 1 << 30]], offset)
        with self._lock, open(descriptor, "rb", 0, closefd=False) as file:  # Windows
            file.seek(offset)
            return file.readinto(buffer)

    def _check_kind(self, head: bytes) -> None:
        if not head:
            raise WordvecError(f"{self.label}: empty, so it has no co-occurrences; {_REMEDY}")
        # The high byte of any id is a control character.
        if min(head[:8]) >= ord("\t"):
            raise WordvecError(
                f"{self.label}: holds text (a corpus, a vocabulary, vectors or --format tsv), not binary "
                "co-occurrences; give the file that 'wordvec cooccur' writes by default"
            )

    def _check_size(self, size: int) -> None:
        records, extra = divmod(size, RECORD.itemsize)
        if extra:
            raise WordvecError(
                f"{self.label}: cut short inside record {records + 1:,}, or not a co-occurrence file; "
                f"{_REMEDY}"
            )
        if self.records not in (None, records):
            raise WordvecError(
                f"{self.label}: cut short or changed: it has {records:,} records and {self._meta_path} says "
                f"{self.records:,}; {_REMEDY}, or delete that file if the change was meant"
            )

    def _check_records(self, block: Cooccurrences, records_before: int) -> None:
        for start in range(0, len(block), _CHECKED_AT_ONCE):
            part = block[start : start + _CHECKED_AT_ONCE]
            if _surely_valid(part, self._words):
                continue
            low, high = np.minimum(part["word1"], part["word2"]), np.maximum(part["word1"], part["word2"])
            valid = (low >= 1) & (high <= self._words) & (part["value"] > 0) & np.isfinite(part["value"])
            if not valid.all():
                index = int(valid.argmin())
                raise WordvecError(self._fault(records_before + start + index + 1, *part[index].item()))

    def _fault(self, number: int, word1: int, word2: int, value: float) -> str:
        if min(word1, word2) < 1 or max(word1, word2) > MAX_WORDS:
            cause = f"{word1} and {word2} are not word ids, which count from 1"
        elif self._vocabulary and (last := max(word1, word2)) > self._words:
            remedy = "give the one that was used for counting"
            split = [quoted(word) for word in self._vocabulary.words if word.encode().split()[1:]]
            if split and not self.meta:  # Stanford's cooccur splits a word at a form feed
                remedy = f"Stanford's cooccur misnumbers the words after {split[0]}; use 'wordvec cooccur'"
            return (
                f"{self.label} and {self._vocabulary.name} do not match: record {number:,} has word "
                f"{last:,} and the vocabulary ends at {self._words:,}; {remedy}"
            )
        else:
            cause = f"the value {value} is not a positive, finite number"
        return f"{self.label}: record {number:,}: {cause}; damaged or not a co-occurrence file; {_REMEDY}"


def _surely_valid(records: Cooccurrences, words: int) -> bool:
    """Check records at memory speed, by the least and greatest of each of their four 32-bit quarters.

    NumPy vectorises a reduction over long rows, but not one over a strided field.
    """
    width = _FOLD if len(records) % _FOLD == 0 else 1
    rows = records.view("<u4").reshape(-1, 4 * width)
    least = rows.min(axis=0).reshape(width, 4).T.copy().min(axis=1)
    most = rows.max(axis=0).reshape(width, 4).T.copy().max(axis=1)
    are_positive = min(least[0], least[1], least[3]) > 0
    return bool(are_positive and max(most[:2]) <= words and most[3] < _INFINITY_HIGH_BITS)


@contextmanager
def open_cooccurrences(path: PathLike, vocabulary: Vocabulary | None = None) -> Iterator[CooccurrenceReader]:
    """Open co-occurrences, to be checked against `vocabulary` if given."""
    with open_input(path) as stream:
        yield CooccurrenceReader(stream, path, vocabulary)


def cooccurrence_format(path: PathLike, options: CooccurOptions, warn: bool = False) -> str:
    return choose_format(path, options.format, {".tsv": "tsv", ".csv": "csv"}, "binary", warn=warn)


def save_cooccurrences(
    path: PathLike, job: CooccurJob, bands: Callable[[Callable[[Cooccurrences], Encoded]], Iterable[Encoded]]
) -> int:
    """Write records or their table, and return their number. The metadata file says how they were counted.

    `bands(encode)` must yield `encode(records)` for each band in order. It may call that on any thread.
    """
    vocabulary, options, name = job.vocabulary, job.options, cooccurrence_format(path, job.options, warn=True)
    render = _table_renderer(vocabulary, name) if name != "binary" else lambda band: band.view(np.uint8).data
    with open_with_meta(path, KIND, binary=name == "binary") as (stream, meta):
        records = 0
        for count, data in bands(lambda band: (len(band), render(band))):
            records += count
            stream.write(data)
        meta.update(
            format="binary" if name == "binary" else "tsv",
            records=records,
            words=len(vocabulary),
            vocabulary_digest=vocabulary.digest,
            tokenizer=job.text.settings(),
            options={"window": options.window, "context": options.context, "weighting": options.weighting},
        )
    return records


def _table_renderer(vocabulary: Vocabulary, name: str) -> Callable[[Cooccurrences], memoryview]:
    """Return a function that turns records into lines of two words and a value."""
    import pyarrow as pa
    import pyarrow.compute as pc

    text = pa.large_string()
    words = (csv_cell(word) + "," if name == "csv" else word + "\t" for word in vocabulary.words)
    cells = pa.array(["", *words], text)
    line_end, nothing = pa.scalar("\n", text), pa.scalar("", text)

    def render(records: Cooccurrences) -> memoryview:
        word1, word2, value = (pa.array(np.ascontiguousarray(records[name])) for name in RECORD.names or ())
        columns = cells.take(word1), cells.take(word2), value.cast(text)
        lines = pc.binary_join_element_wise(*columns, line_end, nothing)
        _, offsets, data = lines.buffers()
        return memoryview(data)[: np.frombuffer(offsets, np.int64)[len(lines)]]

    return render
