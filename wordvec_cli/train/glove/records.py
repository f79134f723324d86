"""Co-occurrence records, surveyed and sorted into blocks of cells on all threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Int64s, sort_cursors
from wordvec_cli.core.cooccurrences import RECORD, Cooccurrences
from wordvec_cli.core.report import progress
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.kernels.train.cells import place_cells, survey_records
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import Scratch
from wordvec_cli.train.glove.plan import deal_words, glove_classes
from wordvec_cli.train.protocol import GloveJob

ReadRange = Callable[[int, int, Cooccurrences], Cooccurrences]

_RECORDS_AT_ONCE = 1 << 15


class Records:
    """A stretch of records is split evenly among the team. In each block the cells keep the file's order."""

    def __init__(self, read: ReadRange, count: int, words: int, team: ThreadTeam) -> None:
        self.count, self.classes = count, glove_classes(words, count)
        self.word_classes, self._read, self._team = deal_words(words, self.classes), read, team

    def survey(self, stretch: range) -> tuple[Int64s, int]:
        """The records that each thread finds for each block, and a 64-bit checksum."""
        sizes = np.zeros((self._team.size, self.classes**2), np.int64)
        checksums = self._visit(
            stretch, lambda thread, first, part: survey_records(part, first, self.word_classes, sizes[thread])
        )
        return sizes, checksums % 2**64

    def place(self, stretch: range, sizes: Int64s, block_starts: Int64s, cells: AnyArray) -> None:
        """Write the cells of a surveyed stretch, those of block b from `block_starts[b]` on."""
        _, cursors = sort_cursors(sizes, block_starts)
        self._visit(
            stretch, lambda thread, _, part: place_cells(part, self.word_classes, cursors[thread], cells)
        )

    def _visit(self, stretch: range, use: Callable[[int, int, Cooccurrences], np.uint64 | None]) -> int:
        team = self._team

        def serve(thread: int) -> int:
            own = stretch[len(stretch) * thread // team.size : len(stretch) * (thread + 1) // team.size]
            buffer, total = np.empty(_RECORDS_AT_ONCE, RECORD), 0
            for first in own[::_RECORDS_AT_ONCE]:
                if team.stopping.is_set():
                    break
                part = self._read(first, min(first + _RECORDS_AT_ONCE, own.stop), buffer)
                total += int(use(thread, first, part) or 0)
                advance(len(part))
            return total

        with progress("reading", len(stretch), "cells") as advance:
            return sum(team.each(serve))


@contextmanager
def open_records(job: GloveJob, team: ThreadTeam, temp_dir: str | None) -> Iterator[Records]:
    """Records must be read twice, so those of a pipe or an archive go through a temporary file."""
    words = len(job.vocabulary)
    with (
        open_cooccurrences(job.cooccurrences, job.vocabulary, job.vocabulary_name) as reader,
        Scratch(temp_dir) as copy,
    ):
        if reader.has_ranges:
            yield Records(reader.read_range, reader.records or 0, words, team)
            return
        for block in reader.blocks():
            copy.write(block.view(np.uint8))

        def read_copy(start: int, stop: int, buffer: Cooccurrences) -> Cooccurrences:
            copy.read_into(buffer[: stop - start].view(np.uint8), start * RECORD.itemsize)
            return buffer[: stop - start]

        yield Records(read_copy, copy.size // RECORD.itemsize, words, team)
