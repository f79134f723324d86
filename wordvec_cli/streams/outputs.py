"""Outputs: their format, the checks before a run, and files that end up whole or untouched."""

import codecs
import errno
import io
import itertools
import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, BinaryIO, cast

from xopen import xopen

from wordvec_cli.core.messages import OptionError, WordvecError, for_terminal, log, wrong_type
from wordvec_cli.streams.inputs import file_status
from wordvec_cli.streams.paths import (
    BUFFER_BYTES,
    META_SUFFIX,
    STANDARD,
    PathLike,
    check_one_standard_input,
    compression_of,
    format_suffix,
    is_corpus_name,
    is_path,
    is_replaceable,
    meta_path,
    output_name,
    reporting,
    walk,
)
from wordvec_cli.streams.temporary import claim_drafts, remove_abandoned

_ON_WINDOWS = sys.platform == "win32"

# Other programs expect a certain format under these. A suffix such as `.txt` or `.out` promises nothing.
_PROMISING = {
    *(".csv", ".tsv", ".json", ".jsonl", ".html", ".xlsx", ".parquet"),
    *(".npy", ".npz", ".safetensors", ".png", ".svg", ".jpg", ".pdf"),
}


def _refuse_terminal(stream: IO[Any], label: str) -> None:
    if stream.isatty():
        raise WordvecError(f"{label}: will not write binary data to a terminal; use -o FILE or a pipe")


def check_output(path: PathLike, *, binary: bool = False, inputs: Iterable[object] = ()) -> None:
    """Fail now, before any work, if the output could not be written later, or would harm one of `inputs`.

    Each of those is a path, a list of paths or an open file. Any other value is passed over.
    """
    if not is_path(path):
        raise wrong_type("an output", "a path, or - for standard output", path)
    label = output_name(path)
    with reporting(label, "write"):
        if os.fspath(path) == STANDARD:
            if sys.stdout is None:
                raise OSError(errno.EBADF, "it is closed")
            if binary:
                _refuse_terminal(sys.stdout, label)
        elif os.path.isdir(path) or not os.path.basename(path):
            raise OSError(errno.EISDIR, "it is a folder; give a file's name")
        elif os.path.exists(path) and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        elif is_replaceable(path):
            with suppress(FileNotFoundError):
                os.stat(path)  # finds a name that is too long, or a loop of links
            folder = os.path.dirname(os.path.realpath(path))
            if not os.path.isdir(folder):
                raise OSError(errno.ENOENT, "its folder does not exist; create it first")
            tempfile.TemporaryFile(dir=folder).close()
            remove_abandoned(folder)
    refuse_clash(path, inputs)


@contextmanager
def replacing(path: PathLike, meta: Callable[[], bytes] | None = None) -> Iterator[str]:
    """Give a name to write under, and move it over `path` only if the block succeeds.

    The old `.meta.json` goes before the data is replaced and the new one comes after, so that a kill
    at any moment leaves no metadata beside the wrong data.
    """
    label, target = output_name(path), os.path.realpath(path)
    with claim_drafts(os.path.dirname(target), label, "write") as stem:
        draft, meta_draft = stem + ".tmp", stem + ".about"
        yield draft
        with reporting(label, "write"):
            with open(draft, "r+b") as written:
                os.fsync(written.fileno())
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            if meta:
                with open(meta_draft, "xb") as file:
                    file.write(meta())
            if os.path.lexists(target + META_SUFFIX):
                os.unlink(target + META_SUFFIX)
            os.replace(draft, target)
        if meta:
            with suppress(OSError):  # the data is whole, and works without its metadata
                os.replace(meta_draft, target + META_SUFFIX)


class _Writer(io.RawIOBase):
    """A stream that names its output in every failure, and escapes control characters on a terminal."""

    def __init__(self, sink: Any, label: str, is_file: bool) -> None:
        self._sink, self._label = sink, label
        self._is_windows_pipe = _ON_WINDOWS and not is_file  # once closed, it gives EINVAL
        decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
        self._terminal_text = decoder if sink.isatty() else None
        self.abandoned = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.abandoned:
            return memoryview(data).nbytes
        if self._terminal_text is None:
            return self._send(data)
        harmless = for_terminal(self._terminal_text.decode(bytes(data))).encode()
        while harmless:
            harmless = harmless[self._send(harmless) :]
        return memoryview(data).nbytes

    def _send(self, data: Any) -> int:
        with reporting(self._label, "write"):
            try:
                count = self._sink.write(data)
                self._sink.flush()
            except OSError as error:
                if error.errno == errno.EINVAL and self._is_windows_pipe:
                    raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
                raise
        return int(count)


@contextmanager
def open_output(
    path: PathLike, *, binary: bool = False, meta: Callable[[str], bytes] | None = None
) -> Iterator[BinaryIO]:
    """Write bytes to `-`, a pipe, a device, or a file that ends up whole or untouched.

    The suffix picks the compression. `meta` is given the written file, and returns its `.meta.json`.
    """
    check_output(path, binary=binary)
    label, compression = output_name(path), compression_of(path)
    with ExitStack() as stack:
        sink: IO[bytes]
        with reporting(label, "write"):
            if os.fspath(path) == STANDARD:
                sink = sys.stdout.buffer
            elif is_replaceable(path):
                draft: str = stack.enter_context(replacing(path, (lambda: meta(draft)) if meta else None))
                sink = stack.enter_context(open(draft, "xb", 0))
            else:
                sink = stack.enter_context(open(path, "ab", 0))
        if binary or compression:
            _refuse_terminal(sink, label)
        writer = _Writer(sink, label, is_replaceable(path))
        buffered = stack.enter_context(io.BufferedWriter(writer, BUFFER_BYTES))
        stream: Any = buffered
        if compression:
            stream = stack.enter_context(xopen(buffered, "wb", threads=0, format=compression))
        try:
            yield cast(BinaryIO, stream)
        except BaseException:
            writer.abandoned = True  # closing must not fail again, nor end a cut archive properly
            raise


def check_files(inputs: Iterable[object], outputs: Mapping[str, PathLike | None]) -> None:
    """Check all the files of a run before any work. `outputs` has each one's flag, and None if not given."""
    inputs, given = list(inputs), {flag: path for flag, path in outputs.items() if path is not None}
    check_one_standard_input(*inputs)
    for path in given.values():
        check_output(path, inputs=inputs)
    for (flag, path), (other_flag, other) in itertools.combinations(given.items(), 2):
        if _real_paths(path) & _real_paths(other):
            raise OptionError(f"{other_flag} and {flag} name the same output; give each its own")


def _real_paths(path: PathLike) -> set[str]:
    return {os.path.realpath(path), os.path.realpath(meta_path(path))}


def choose_format(
    path: PathLike, asked: str | None, offered: Mapping[str, str], default: str, *, warn: bool = True
) -> str:
    """Return the format that was `asked` for, else the one `offered` for the suffix, else the `default`.

    A suffix that promises a format which is not offered gets a warning.
    """
    suffix = format_suffix(path)
    if warn and asked is None and suffix in _PROMISING and suffix not in offered:
        others = f"; it knows {', '.join(offered)}" if offered else ""
        log.warning(
            f"{os.fspath(path)}: written as {default}, since this output has no {suffix} form{others}"
        )
    return asked or offered.get(suffix, default)


def refuse_clash(path: PathLike, inputs: Iterable[object]) -> None:
    """Refuse an output that is one of `inputs`, under any name or link, or lies in one that is a folder."""
    label, target = output_name(path), os.path.realpath(path)
    written = file_status(sys.stdout) if os.fspath(path) == STANDARD else _status(path)
    meta = folder = None
    if is_replaceable(path):
        meta = _status(meta_path(path))
        folder = _status(os.path.dirname(target)) if is_corpus_name(os.path.basename(target)) else None
    elif written is None or not stat.S_ISREG(written.st_mode):
        return  # a terminal or a device may well be both
    for given in _flattened(inputs):
        for name, status in _files(given):
            if _same(status, written):
                raise OptionError(f"{label}: this output is also the input {name}; write to another file")
            if _same(status, meta):
                raise OptionError(f"{label}: its .meta.json would replace the input {name}; use another name")
            if _same(status, folder):
                raise OptionError(
                    f"{label}: lies in the input folder {name}, so the next run would read it; "
                    "write it outside that folder"
                )
        if isinstance(given, str) and os.path.realpath(meta_path(given)) == target:
            raise OptionError(f"{label}: this is the metadata file of the input {given}; use another name")


def _flattened(inputs: Iterable[Any]) -> Iterator[object]:
    for given in inputs:
        for one in given if isinstance(given, list | tuple) and any(map(is_path, given[:1])) else [given]:
            if not is_path(one):
                yield one
            elif "\0" not in (name := os.fsdecode(one)):
                yield name


def _files(given: object) -> Iterator[tuple[str, os.stat_result | None]]:
    if not isinstance(given, str):
        yield str(getattr(given, "name", "file")), file_status(given)
    elif given == STANDARD:
        yield "on standard input", file_status(sys.stdin)
    else:
        with suppress(WordvecError):  # its reader will say so
            yield from walk(given)


def _status(path: PathLike) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _same(one: os.stat_result | None, other: os.stat_result | None) -> bool:
    return one is not None and other is not None and one.st_ino != 0 and os.path.samestat(one, other)
