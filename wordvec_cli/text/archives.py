"""The files inside zip and tar archives, unpacked as they are read."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any

from wordvec_cli.core.messages import WordvecError, log
from wordvec_cli.streams import Input
from wordvec_cli.streams.inputs import seekable, unpacked, unpacking, unreadable_archive
from wordvec_cli.streams.paths import BUFFER_BYTES, is_corpus_name

_DEEPEST = 4
_OFFICE_NAMES = {"[Content_Types].xml", "mimetype"}

Members = Iterator[tuple[str, IO[bytes]]]


def members(stream: Input, depth: int) -> Iterator[Input]:
    """Yield an archive's files, each to be read before the next. `depth` counts enclosing archives."""
    if stream.archive not in _READERS or depth == _DEEPEST:
        raise unreadable_archive(stream)
    has_files = False
    with unpacking(stream.label):
        for name, member in _READERS[stream.archive or ""](stream):
            has_files = True
            with closing(member):
                yield unpacked(member, f"{stream.label}/{name}")
    if not has_files:
        raise WordvecError(f"{stream.label}: the archive has no files to read; put the corpus's text in it")


def _steps(name: str) -> list[str]:
    return [step for step in re.split(r"[/\\]", name) if step not in ("", ".", "..")]


def _is_wanted(name: str) -> bool:
    return all(map(is_corpus_name, _steps(name)))


def _skip_link(stream: Input, name: str) -> None:
    log.warning(f"{stream.label}/{name}: a link or a device, left out; to follow it, unpack first")


def _zip_members(stream: Input) -> Members:
    import zipfile

    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        if _OFFICE_NAMES.intersection(archive.namelist()):
            raise WordvecError(
                f"{stream.label}: an office document or e-book (a zip archive); save it as CSV or text"
            )
        entries = [entry for entry in archive.infolist() if not entry.is_dir() and _is_wanted(entry.filename)]
        for entry in sorted(entries, key=lambda entry: list(map(os.fsencode, _steps(entry.filename)))):
            if stat.S_ISLNK(entry.external_attr >> 16):
                _skip_link(stream, entry.filename)
                continue
            try:
                member = archive.open(entry)
            except RuntimeError:
                raise WordvecError(
                    f"{stream.label}: {entry.filename} needs a password, or is packed in a way that Python "
                    "cannot undo; unpack the archive first"
                ) from None
            yield "/".join(_steps(entry.filename)), member


def _tar_members(stream: Input) -> Members:
    """A tar's files in the stored order. Sorting would take a pass for each file, or room for them all."""
    import tarfile

    class Entry(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: Any) -> Any:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ == "EOFHeaderError":
                    raise
                raise OSError(error) from None  # tarfile would take a missing or bad header for the end

    with tarfile.open(fileobj=stream, mode="r|", bufsize=BUFFER_BYTES, tarinfo=Entry) as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or memory would grow with the files
            if entry.isdir() or not _is_wanted(entry.name):
                continue
            if entry.isfile() and (member := archive.extractfile(entry)):
                yield "/".join(_steps(entry.name)), member
            else:
                _skip_link(stream, entry.name)
        rest: Any = archive.fileobj
        while padding := rest.read(BUFFER_BYTES):  # a compressor's checksum comes last
            if padding.strip(b"\0"):
                raise WordvecError(
                    f"{stream.label}: has data after the archive's end; give each archive separately"
                )


_READERS = {"zip": _zip_members, "tar": _tar_members}
