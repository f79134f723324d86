"""Messages are written with the command's flags. In Python they name the keywords that stand for those."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within this block, messages keep their flags."""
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
