"""What the library tells its user: errors, notes, warnings and progress.

A message is one line, which names the file, the place and the remedy. It is written with the command's flags,
and in Python it names the keywords that stand for those. Users' text is quoted, so that it cannot act as a
command to a terminal or run on for pages.
"""

import importlib
import logging
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import islice
from types import ModuleType
from typing import Any, TypeVar

# The keyword of each flag, and its choices. Option groups add theirs as they are first used.
FLAGS: dict[str, tuple[str, tuple[str, ...]]] = {
    "-o": ("output", ()),
    "--in": ("among", ()),
    "--list": ("listing", ()),
}
_QUOTED_OR_COMMAND = r"(?<!\w)'.*?'(?!\w)|\b(?:wordvec [a-z]|convert -|pip install )[^;]*"
_FLAG = re.compile(
    rf"{_QUOTED_OR_COMMAND}|(?<![^ (])(--[a-z]+(?:-[a-z]+)*|-[no])(?![\w-]|\.\w)( \w[\w.-]*\b)?"
)
_NUMBER = re.compile(r"[\d.]+(e-?\d+)?")
_commands_running = 0  # not a context variable, since a command's threads must see it too

_LONGEST_QUOTE = 60
MOST_NAMED, _LONGEST_NAMED = 8, 24  # the words that `some` shows, and the characters of each
_LONGEST_MESSAGE = 1_000
_ENDLESS_NAME = re.compile(r"\S{301,}")
# Control characters but tab and newline, line separators, and the marks that reorder a line.
_ACTIVE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class WordvecError(Exception):
    """Bad input or a failed run. `args[0]` names flags, and outside the command `str` names keywords."""

    def __str__(self) -> str:
        return for_caller(super().__str__())


class OptionError(WordvecError, ValueError):
    """An option's value, or a mix of options, that cannot work."""


class QueryError(WordvecError):
    """One query cannot be answered; others still can."""


class UnknownWordError(QueryError, KeyError):
    """A word that has no vector. `explain` adds suggestions, which take too long to find unless asked for."""

    def __init__(self, message: str, explain: Callable[[], str] | None = None) -> None:
        super().__init__(message)
        self._explain = explain

    def __str__(self) -> str:
        return for_caller(self._explain() if self._explain else self.args[0])

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (str(self),)


def wrong_type(name: str, accepted: str, value: object) -> OptionError:
    return OptionError(f"{name} must be {accepted}, not {type(value).__name__}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise WordvecError(f"{purpose} needs the '{extra}' extra ({error}); {_installing(extra)}") from error


def _installing(extra: str) -> str:
    """Say how to install an extra, naming its packages since wordvec is in no package index."""
    import shlex
    import subprocess
    from importlib import metadata, util

    try:
        requirements = metadata.requires("wordvec-cli") or []
    except metadata.PackageNotFoundError:
        requirements = []
    packages = [line.partition(";")[0] for line in requirements if re.search(f"extra == .{extra}.$", line)]
    if util.find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:  # uv makes environments with no pip
        installer = ["uv", "pip", "install", "--python", sys.executable]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    if packages:  # cmd.exe would take the `>` of a bare requirement for a redirection
        return f"run: {join(installer)} " + " ".join(f'"{package.strip()}"' for package in packages)
    return f'in wordvec\'s source folder, run: {join(installer)} ".[{extra}]"'


def _reword(record: logging.LogRecord) -> bool:
    record.msg, record.args = for_caller(record.getMessage()), None
    return True


log = logging.getLogger("wordvec_cli")
log.addFilter(_reword)

Item = TypeVar("Item")
Advance = Callable[[int], object]
BarFactory = Callable[[str, int | None, str], AbstractContextManager[Advance]]


# Without a terminal, a progress bar does nothing.
bar_factory = ContextVar[BarFactory]("bar_factory", default=lambda *_: nullcontext(lambda amount: None))


def progress(label: str, total: int | None, unit: str) -> AbstractContextManager[Advance]:
    """Open a progress bar, and get a function that moves it on."""
    return bar_factory.get()(label, total, unit)


def tracked(label: str, items: Iterable[Item], unit: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items under a progress bar. Give their `total` if they have no length."""
    with progress(label, len(items) if isinstance(items, Collection) else total, unit) as advance:
        for item in items:
            yield item
            advance(1)


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within this block, messages name options as command-line flags, not as Python keywords."""
    global _commands_running
    _commands_running += 1
    try:
        yield
    finally:
        _commands_running -= 1


def for_caller(message: str) -> str:
    """Return the message as it is for the command, or with keywords in place of flags for Python."""
    return message if _commands_running else _FLAG.sub(_as_keyword, message)


def _as_keyword(found: re.Match[str]) -> str:
    flag, following = found[1], found[2] or ""
    if flag is None:
        return found[0]
    name, choices = FLAGS.get(flag, (flag[2:].replace("-", "_"), ()))
    value = following.strip()
    if name.startswith("no_"):
        return f"{name[3:]}=False{following}"
    if _NUMBER.fullmatch(value):
        return f"{name}={value}"
    if value in choices or any(map(str.isdigit, value)):
        return f'{name}="{value}"'
    return f"`{name}`" + ("" if value.isupper() else following)  # upper case is a placeholder, such as FILE


def for_terminal(text: str) -> str:
    """Escape the control characters that a terminal would act on. Tabs and newlines stay."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Spell out every character that cannot be seen, line ends included."""
    return "".join(char if char.isprintable() or char == "\u3000" else ascii(char)[1:-1] for char in text)


def quoted(text: object) -> str:
    """A word, a line or a value for a message: on one line, cut short, and in quotes if it is text."""
    if isinstance(text, bytes):
        text = text[: 4 * _LONGEST_QUOTE + 4].decode(errors="backslashreplace")
    return f"'{short(text, _LONGEST_QUOTE)}'" if isinstance(text, str) else short(repr(text), _LONGEST_QUOTE)


def quoted_list(
    words: Collection[Any], most: int = 5, width: int = 120, show: Callable[[Any], str] = quoted
) -> str:
    """The first few, as in `'a', 'b' and 12 more`. Fewer are shown if they take over `width` characters."""
    shown = list(map(show, islice(words, most)))
    while len(shown) > 1 and sum(map(len, shown)) > width:
        shown.pop()
    return ", ".join(shown) + (f" and {len(words) - len(shown):,} more" if len(words) > len(shown) else "")


def short(word: str, longest: int = _LONGEST_NAMED) -> str:
    """Return a word without quotes, on one line, and cut to fit in a message."""
    shown = one_line(word[: longest + 1])
    return shown if len(shown) <= longest else shown[: longest - 3] + "..."


def some(words: Collection[str]) -> str:
    """As `quoted_list`, without quotes, which leaves room for more words."""
    return quoted_list(words, MOST_NAMED, 4 * _LONGEST_NAMED, short)


def message_line(message: str) -> str:
    """A whole message as it is printed. This bounds what `quoted` never saw: paths, and libraries' errors."""
    message = _ENDLESS_NAME.sub(lambda found: _without_middle(found[0], 2 * _LONGEST_QUOTE), message)
    return _without_middle(one_line(message), _LONGEST_MESSAGE)


def _without_middle(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}...{text[-longest // 2 :]}"
