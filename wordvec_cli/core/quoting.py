"""Users' text in messages and on terminals, where it must not act as a command or run on for pages."""

import re
from collections.abc import Collection
from itertools import islice

_LONGEST_QUOTE = 60
_LONGEST_MESSAGE = 1_000
_QUOTED_WORDS = 5
_ENDLESS_NAME = re.compile(r"\S{301,}")
# Control characters but tab and newline, line separators, and the marks that reorder a line.
_ACTIVE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def for_terminal(text: str) -> str:
    """Spell out what a terminal would obey. Tabs and newlines stay."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Spell out every character that cannot be seen, line ends included."""
    return "".join(char if char.isprintable() or char == "\u3000" else ascii(char)[1:-1] for char in text)


def quoted(text: object) -> str:
    """A word, a line or a value for a message: on one line, cut short, and in quotes if it is text."""
    if isinstance(text, bytes):
        text = text[: 4 * _LONGEST_QUOTE + 4].decode(errors="backslashreplace")
    shown = one_line((text if isinstance(text, str) else repr(text))[: _LONGEST_QUOTE + 1])
    if len(shown) > _LONGEST_QUOTE:
        shown = shown[: _LONGEST_QUOTE - 3] + "..."
    return f"'{shown}'" if isinstance(text, str) else shown


def quoted_list(words: Collection[object], most: int = _QUOTED_WORDS) -> str:
    """The first few, as in `'a', 'b' and 12 more`. Long words make it fewer."""
    shown = [quoted(word) for word in islice(words, most)]
    while len(shown) > 1 and sum(map(len, shown)) > 2 * _LONGEST_QUOTE:
        shown.pop()
    return ", ".join(shown) + (f" and {len(words) - len(shown):,} more" if len(words) > len(shown) else "")


def message_line(message: str) -> str:
    """A whole message as it is printed. This bounds what `quoted` never saw: paths, and libraries' errors."""
    message = _ENDLESS_NAME.sub(lambda found: _without_middle(found[0], 2 * _LONGEST_QUOTE), message)
    return _without_middle(one_line(message), _LONGEST_MESSAGE)


def _without_middle(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}...{text[-longest // 2 :]}"
