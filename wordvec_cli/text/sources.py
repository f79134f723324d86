"""What a corpus is made of: files, folders, archives, tables, open files and lists of tokens."""

import io
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import IO, Any, TypeAlias

from wordvec_cli.core.errors import OptionError, WordvecError, wrong_type
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.streams import (
    STANDARD,
    Input,
    PathLike,
    check_one_standard_input,
    check_output,
    input_name,
    is_regular_file,
    open_input,
)
from wordvec_cli.streams.inputs import shrank, unpacked
from wordvec_cli.streams.paths import walk
from wordvec_cli.text import blocks
from wordvec_cli.text.archives import members
from wordvec_cli.text.blocks import BLOCK_BYTES, Block, cut_blocks, row_blocks
from wordvec_cli.text.tables import TableReader, table_kind
from wordvec_cli.text.values import CORPUS_TYPES, token_rows

__all__ = [
    "BLOCK_BYTES",
    "Block",
    "Corpus",
    "Sources",
    "cut_blocks",
    "file_blocks",
    "find_sources",
    "find_sources_for",
    "is_plain_text",
]

Corpus: TypeAlias = "PathLike | IO[Any] | Iterable[PathLike | IO[Any]] | Iterable[Iterable[str]] | Sources"

_NOTHING = object()


@dataclass(frozen=True, eq=False)
class Sources:
    """A corpus's paths and open files, in order, or else its `token_lists`. It can be read once.

    `sizes` has each regular file's size when it was found. `given` is `parts` before folders were walked.
    """

    parts: Sequence[str | IO[Any]]
    label: str
    token_lists: Iterable[Any] | None = None
    sizes: dict[str, int] = field(default_factory=dict)
    given: Sequence[str | IO[Any]] = ()

    @property
    def files(self) -> list[str]:
        return [part for part in self.parts if isinstance(part, str)]

    @property
    def is_all_paths(self) -> bool:
        return self.token_lists is None and len(self.files) == len(self.parts)

    def blocks(self, text: TextOptions, key_field: str | None = None) -> Iterator[Block]:
        """With `key_field`, every file must be a table, and its blocks carry that field as `keys`."""
        if self.token_lists is not None:
            if text.field or key_field is not None:
                raise OptionError("--field and --id need a table, and token lists have no fields")
            yield from row_blocks(token_rows(self.token_lists, self.label, text), self.label, text)
        tables, numbers = TableReader(text, key_field), count()
        for part in self.parts:
            is_decoded = not isinstance(part, str) and isinstance(part.read(0), str)
            with self._opened(part, is_decoded) as stream:
                own_text = replace(text, encoding="utf-8") if is_decoded else text
                yield from file_blocks(stream, own_text, tables, numbers)

    @contextmanager
    def _opened(self, part: str | IO[Any], is_decoded: bool) -> Iterator[Input]:
        if isinstance(part, str):
            self.refuse_shrunk([part])
            with open_input(part, archives=True) as stream:
                yield stream
        else:
            yield unpacked(_Encoded(part) if is_decoded else part, _name(part))

    def refuse_shrunk(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self.sizes and os.path.exists(path) and os.path.getsize(path) < self.sizes[path]:
                raise shrank(path)

    def plain_size(self) -> int | None:
        """Roughly the bytes to come, for a progress bar. Unknown if the first file is a pipe or packed."""
        if not self.is_all_paths or not all(map(is_regular_file, self.files)):
            return None
        with open_input(self.files[0], archives=True) as stream:
            return (
                None
                if stream.archive or not stream.plain_size
                else sum(map(self.sizes.__getitem__, self.files))
            )


def file_blocks(
    stream: Input, text: TextOptions, tables: TableReader | None = None, numbers: Iterator[int] | None = None
) -> Iterator[Block]:
    """Of one whole file: text, a table, or an archive of those. Each takes the next of `numbers`."""
    tables, numbers = tables or TableReader(text), numbers or count()
    for member in members(stream):
        number, rows = next(numbers), tables.rows(member, text)
        if rows is None:
            found = cut_blocks(member.chunks(blocks.BLOCK_BYTES), member.label, text)
        else:
            found = row_blocks(rows, member.label, text)
        for block in found:
            yield replace(block, file=number)


def is_plain_text(stream: Input, text: TextOptions) -> bool:
    """Whether any line of the file can be read without those before it."""
    return not (stream.archive or text.field or table_kind(stream, text))


class _Encoded(io.RawIOBase):
    """A file that was opened as text, as UTF-8."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        try:
            return self._file.read(max(size // 4, 1)).encode(errors="surrogatepass")
        except UnicodeError as error:
            raise WordvecError(f"{_name(self._file)}: {error}; open it with its own encoding") from None


def _name(part: str | IO[Any]) -> str:
    name = part if isinstance(part, str) else getattr(part, "name", None)
    return input_name(name) if name and isinstance(name, str) else "the open file"


def _is_part(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or callable(getattr(value, "read", None))


def find_sources(corpus: Corpus) -> Sources:
    """Walk the folders among `corpus`, and fail now if a path is missing.

    It takes an item from a generator, so pass on the result, which serves as a corpus too.
    """
    if isinstance(corpus, Sources):
        return corpus
    if not _is_part(corpus) and (not isinstance(corpus, Iterable) or isinstance(corpus, bytes | bytearray)):
        raise wrong_type("a corpus", CORPUS_TYPES, corpus)
    if hasattr(corpus, "columns"):  # a data frame iterates over its columns' names
        raise wrong_type("a corpus", CORPUS_TYPES + ", as frame['text'].str.split() is", corpus)
    several: Any = [corpus] if _is_part(corpus) else corpus
    items = iter(several)
    if (first := next(items, _NOTHING)) is _NOTHING:
        raise OptionError("no corpus given, or a generator that is used up; name a file, a folder, or -")
    if not _is_part(first):
        return Sources([], "the token lists", chain([first], items))
    given: list[Any] = [
        os.fspath(part) if isinstance(part, os.PathLike) else part for part in chain([first], items)
    ]
    check_one_standard_input(*given)
    parts: list[str | IO[Any]] = []
    sizes: dict[str, int] = {}
    for part in given:
        if not _is_part(part):
            raise wrong_type("a corpus that starts with a path", "all paths or open files", part)
        parts += _files_under(part, sizes) if isinstance(part, str) and part != STANDARD else [part]
    more = f" and {len(given) - 1:,} more" if len(given) > 1 else ""
    return Sources(parts, _name(given[0]) + more, sizes=sizes, given=given)


def find_sources_for(
    corpus: Corpus, text: TextOptions, outputs: Sequence[PathLike], *inputs: object
) -> Sources:
    """As `find_sources`, for a run that writes `outputs`, and reads `inputs` too. They must not clash."""
    for output in outputs:
        check_output(output)
    sources = find_sources(corpus)
    others = list(filter(_is_part, [*inputs, *text.files]))  # a list here holds words, not paths
    for output in outputs:
        check_output(output, inputs=[*sources.given, *others])
    check_one_standard_input(*sources.parts, *others)
    return sources


def _files_under(path: str, sizes: dict[str, int]) -> list[str]:
    if "\0" in path or (len(path.split()) > 2 and os.sep not in path and not os.path.lexists(path)):
        raise WordvecError(
            f"{quoted(path)}: cannot read: no such file; in Python, split a text into a list of tokens"
        )
    found = {name: status for name, status in walk(path) if not stat.S_ISDIR(status.st_mode)}
    if not found:
        raise WordvecError(f"{path}: the folder has no files to read; put the corpus's text files in it")
    sizes |= {name: status.st_size for name, status in found.items() if stat.S_ISREG(status.st_mode)}
    return list(found)
