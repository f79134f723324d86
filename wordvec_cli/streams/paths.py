"""What a path names, and what messages call it."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeGuard, get_args

from wordvec_cli.core.messages import OptionError, WordvecError, wrong_type

PathLike = str | os.PathLike[str]
STANDARD = "-"
META_SUFFIX = ".meta.json"

Compression = Literal["gz", "bz2", "xz", "zst"]
_COMPRESSIONS: dict[str, Compression] = {f".{name}": name for name in get_args(Compression)}
BUFFER_BYTES = 1 << 16


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, str | os.PathLike)


def check_path(path: object, name: str) -> None:
    if not is_path(path):
        raise wrong_type(name, "a file's path, as a string or a Path", path)


def check_one_standard_input(*inputs: object) -> None:
    """Refuse a run that names standard input twice. Values that are not paths are passed over."""
    if sum(is_path(one) and os.fspath(one) == STANDARD for one in inputs) > 1:
        raise OptionError("standard input (-) can be read only once; give a file for all inputs but one")


def input_name(path: PathLike) -> str:
    return "standard input" if os.fspath(path) == STANDARD else os.fspath(path)


def output_name(path: PathLike) -> str:
    return "standard output" if os.fspath(path) == STANDARD else os.fspath(path)


def format_suffix(path: PathLike) -> str:
    """Return the lower-cased suffix that names the format: `.bin` for `v.bin.gz`."""
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in _COMPRESSIONS else suffix


def is_regular_file(path: PathLike) -> bool:
    """Tell whether the path can be read twice, and may have a `.meta.json` beside it."""
    return os.fspath(path) != STANDARD and os.path.isfile(path) and not _names_descriptor(path)


@contextmanager
def reporting(name: str, action: str) -> Iterator[None]:
    """Turn a system error into one line. A closed pipe is no error, and passes through."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WordvecError(f"{name}: cannot {action}: {error.strerror or error}") from error


def _names_descriptor(path: PathLike) -> bool:
    """Tell whether the path is like /dev/stdout, which may lead to a file that the shell manages."""
    absolute = os.path.abspath(path)
    folder = os.path.realpath(os.path.dirname(absolute))
    is_in_proc = folder.startswith("/proc/") and folder.endswith("/fd")
    return is_in_proc or absolute.startswith(("/dev/std", "/dev/fd/"))


def is_replaceable(path: PathLike) -> bool:
    """Tell whether the output is a file that can be swapped whole, unlike a pipe or a device."""
    if os.fspath(path) == STANDARD or _names_descriptor(path):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def compression_of(path: PathLike) -> Compression | None:
    return _COMPRESSIONS.get(os.path.splitext(path)[1].lower())


def meta_path(path: PathLike) -> str:
    """Return the name of a file's metadata file. For a link, it lies beside the link's target."""
    return (os.path.realpath(path) if os.path.islink(path) else os.fspath(path)) + META_SUFFIX


def is_corpus_name(name: str) -> bool:
    """Tell whether an entry of a folder or an archive counts as part of a corpus."""
    is_litter = name.lower() in ("__macosx", "thumbs.db", "desktop.ini")
    return not (is_litter or name.startswith(".") or name.endswith(META_SUFFIX))


def walk(path: str, ancestors: tuple[str, ...] = ()) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the path and the files and folders of a corpus under it, depth first and in byte order."""
    with reporting(path, "read"):
        status = os.stat(path)
        names = sorted(os.listdir(path), key=os.fsencode) if stat.S_ISDIR(status.st_mode) else []
    yield path, status
    if names and (real := os.path.realpath(path)) not in ancestors:  # a link may lead back up
        for name in filter(is_corpus_name, names):
            yield from walk(os.path.join(path, name), (*ancestors, real))
