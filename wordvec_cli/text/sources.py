"""Finds and opens what a corpus is made of: files, folders, open files and Python values."""

import io
import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import IO, Any, Self

import numpy as np

from wordvec_cli.core.messages import OptionError, WordvecError, quoted, wrong_type
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.streams import check_files, check_one_standard_input
from wordvec_cli.streams.inputs import open_input, shrank, unpacked
from wordvec_cli.streams.paths import STANDARD, PathLike, input_name, is_path, is_regular_file, walk
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.reading import Columns, Reader, Source, file_sources, report_rows
from wordvec_cli.text.tables.memory import CORPUS_TYPES, as_paths, is_frame, is_series

Corpus = PathLike | IO[Any] | Iterable[Any]

_NOTHING = object()


@dataclass(frozen=True, eq=False)
class Sources:
    """A corpus's paths and open files, in order, or else the Python value `in_memory`. It can be read once.

    `given` is `parts` before folders were walked. `sizes` has each regular file's size when it was found,
    and `relative_paths` its path below the folder that was given. `text` and `run` say how to read it all.
    """

    parts: Sequence[str | IO[Any]]
    label: str
    in_memory: Any = None
    sizes: dict[str, int] = field(default_factory=dict)
    given: Sequence[str | IO[Any]] = ()
    relative_paths: dict[str, str] = field(default_factory=dict)
    text: TextOptions = field(default_factory=TextOptions)
    run: RunOptions = field(default_factory=RunOptions)

    def read_as(self, text: TextOptions, run: RunOptions | None = None) -> Self:
        return replace(self, text=text, run=run or self.run)

    @property
    def threads(self) -> int:
        return thread_count(self.run.threads)

    @property
    def files(self) -> list[str]:
        return [part for part in self.parts if isinstance(part, str)]

    @property
    def is_all_paths(self) -> bool:
        return self.in_memory is None and len(self.files) == len(self.parts)

    def blocks(self, columns: Columns = ()) -> Iterator[Block]:
        """Read the corpus. With `columns` it must be made of tables, and the blocks carry those cells too."""
        text = self.text.resolved()
        reader = Reader(text, self.run, columns)
        yield from reader.blocks(self._opened(text), self.label)
        if text.field or is_series(self.in_memory):
            report_rows(self.label, text, [reader.counts])

    def _opened(self, text: TextOptions) -> Iterator[Source]:
        if self.in_memory is not None:
            yield Source(self.in_memory, self.label, text)
        for part in self.parts:
            if isinstance(part, str):
                self.refuse_shrunk([part])
                with open_input(part, archives=True) as stream:
                    yield from file_sources(stream, text, self.relative_paths.get(part, ""))
            elif isinstance(part.read(0), str):
                stream = unpacked(_Encoded(part), _name(part))
                yield from file_sources(stream, replace(text, encoding="utf-8"), "")
            else:
                yield from file_sources(unpacked(part, _name(part)), text, "")

    def refuse_shrunk(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self.sizes and os.path.exists(path) and os.path.getsize(path) < self.sizes[path]:
                raise shrank(path)

    def plain_size(self) -> int | None:
        """The files' total size, for a progress bar, or None if the first is a pipe or is packed."""
        if not self.is_all_paths or not all(map(is_regular_file, self.files)):
            return None
        with open_input(self.files[0], archives=True) as stream:
            is_plain = stream.plain_size and not stream.archive
        return sum(map(self.sizes.__getitem__, self.files)) if is_plain else None


class _Encoded(io.RawIOBase):
    """Gives the contents of a file that was opened in text mode as UTF-8 bytes."""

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
    return is_path(value) or callable(getattr(value, "read", None))


def find_sources(corpus: Corpus | Sources) -> Sources:
    """Walk the folders among `corpus`, and fail now if a path is missing."""
    if isinstance(corpus, Sources):
        return corpus
    if is_frame(corpus):
        return Sources([], "the data frame", corpus)
    if is_series(corpus):
        return find_sources(paths) if (paths := as_paths(corpus)) else texts_as_corpus(corpus)
    if not _is_part(corpus) and (not isinstance(corpus, Iterable) or isinstance(corpus, bytes | bytearray)):
        raise wrong_type("a corpus", CORPUS_TYPES, corpus)
    several: Any = [corpus] if _is_part(corpus) else corpus
    items = iter(several)
    # This takes an item from a generator, so callers must go on with the result, which is a corpus too.
    if (first := next(items, _NOTHING)) is _NOTHING:
        raise OptionError("no corpus given, or a generator that is used up; name a file, a folder, or -")
    if not _is_part(first):
        return Sources([], "the token lists", corpus if isinstance(corpus, list) else chain([first], items))
    given: list[Any] = [os.fspath(part) if is_path(part) else part for part in chain([first], items)]
    check_one_standard_input(*given)
    parts: list[str | IO[Any]] = []
    sizes: dict[str, int] = {}
    relative_paths: dict[str, str] = {}
    for part in given:
        if not _is_part(part):
            raise wrong_type("a corpus that starts with a path", "all paths or open files", part)
        if isinstance(part, str) and part != STANDARD:
            parts += (files := _files_under(part, sizes))
            relative_paths |= {file: file[len(part) :].replace(os.sep, "/").lstrip("/") for file in files}
        else:
            parts.append(part)
    more = f" and {len(given) - 1:,} more" if len(given) > 1 else ""
    return Sources(parts, _name(given[0]) + more, sizes=sizes, given=given, relative_paths=relative_paths)


def texts_as_corpus(texts: Any) -> Sources:
    """A corpus with a row for each text or token list, none of which is taken for a path. Or a data frame."""
    if is_frame(texts):
        return find_sources(texts)
    if not is_series(texts) and (isinstance(texts, str | bytes) or not isinstance(texts, Iterable)):
        raise wrong_type("the texts", "a list or a Series of texts or of token lists", texts)
    return Sources([], "the texts", texts if is_series(texts) else np.fromiter(texts, object))


def find_sources_for(
    corpus: Corpus,
    text: TextOptions,
    run: RunOptions,
    outputs: Mapping[str, PathLike | None],
    *inputs: object,
) -> Sources:
    """As `find_sources`, and refuse `outputs`, by flag, that would replace the corpus or other `inputs`."""
    check_files([], outputs)
    sources = find_sources(corpus)
    check_files([*sources.given, *filter(_is_part, [*inputs, *text.files])], outputs)  # lists hold no paths
    return sources.read_as(text, run)


def _files_under(path: str, sizes: dict[str, int]) -> list[str]:
    if "\0" in path or (len(path.split()) > 2 and os.sep not in path and not os.path.lexists(path)):
        raise WordvecError(
            f"{quoted(path)}: cannot read: no such file; in Python, give a Series or lists of tokens"
        )
    found = {name: status for name, status in walk(path) if not stat.S_ISDIR(status.st_mode)}
    if not found:
        raise WordvecError(f"{path}: the folder has no files to read; put the corpus's text files in it")
    sizes |= {name: status.st_size for name, status in found.items() if stat.S_ISREG(status.st_mode)}
    return list(found)
