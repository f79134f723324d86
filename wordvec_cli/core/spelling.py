"""The rules that give a token its spelling, in plain Python, and the look-up of a user's word by them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from wordvec_cli.core.messages import WordvecError, log

# What a character does in `--tokenizer words`. The first three make up words.
LETTER, DIGIT, MARK, JOINER, APOSTROPHE, DIGIT_JOINER, INVISIBLE, SEPARATOR = range(8)

CATEGORY_ROLES = {
    **dict.fromkeys(("Lu", "Ll", "Lt", "Lm", "Lo", "Nl", "No"), LETTER),
    **dict.fromkeys(("Mn", "Mc", "Me"), MARK),
    "Nd": DIGIT,
    "Cf": INVISIBLE,  # soft hyphens and direction marks
}
SPECIAL_ROLES = {
    **dict.fromkeys("'’", APOSTROPHE),
    # For phrases, Catalan (l·l, also by NFC), Hebrew abbreviations, and Persian and Indic spelling.
    **dict.fromkeys("_·\u0387\u05f3\u05f4\u200c\u200d", JOINER),
    **dict.fromkeys(".,．\u066b\u066c", DIGIT_JOINER),
    "\u200b": SEPARATOR,  # the zero-width space
    **dict.fromkeys(map(chr, [*range(0xFE00, 0xFE10), *range(0xE0000, 0xE01F0)]), INVISIBLE),  # selectors
}
IDEOGRAPH_PLANES = range(0x20000, 0x40000)

ASCII_SPACE = " \t\n\v\f\r"
_SPACED_TOKEN = re.compile(f"[^{ASCII_SPACE}]+")

_SCANS = 12  # scanning the words this often costs about as much as putting them in a dictionary


def lower_case(text: str) -> str:
    """Lower-case text, and keep different words apart: `maße` and `masse`, `kır` and `kir`.

    Python turns `İ` into `i` with a second dot above it, which looks like `i` and is not.
    """
    return text.lower().replace("i\u0307", "i")


def _role(character: str) -> int:
    if character in SPECIAL_ROLES:
        return SPECIAL_ROLES[character]
    if ord(character) >= IDEOGRAPH_PLANES.start:
        return LETTER if ord(character) in IDEOGRAPH_PLANES else SEPARATOR
    return CATEGORY_ROLES.get(unicodedata.category(character), SEPARATOR)


def prose_words(text: str) -> list[str]:
    """The tokens that `--tokenizer words` finds in a short text. A kernel does the same for corpora."""
    roles, kept, previous = [*map(_role, text), SEPARATOR], [], SEPARATOR
    for character, role, following in zip(text, roles, roles[1:], strict=False):
        if role == DIGIT_JOINER:
            joins = previous == following == DIGIT
        elif role in (JOINER, APOSTROPHE):
            joins = previous <= MARK and following <= MARK
        else:
            joins = role != MARK or previous != SEPARATOR
        if role != INVISIBLE:
            previous = role if joins else SEPARATOR
            kept.append({SEPARATOR: " ", APOSTROPHE: "'"}.get(previous, character))
    return "".join(kept).split()


def fold(tokens: str, settings: Mapping[str, Any]) -> str:
    """Lower-case and normalise tokens, by `settings` from `TextOptions.settings` or a metadata file."""
    if settings.get("lowercase"):
        tokens = lower_case(tokens)
    if settings.get("tokenizer", "whitespace") != "whitespace" or settings.get("normalize"):
        tokens = unicodedata.normalize("NFC", tokens)
    return tokens


def normalized(text: str, settings: Mapping[str, Any]) -> str:
    return unicodedata.normalize("NFKC", text) if settings.get("normalize") else text


def respelled(text: str, settings: Mapping[str, Any]) -> str:
    """Spell text as the tokeniser would, without splitting it."""
    return fold(normalized(text, settings), settings)


def plain_tokens(text: str, settings: Mapping[str, Any]) -> list[str]:
    """Tokenise a short text as a corpus would be, except that Japanese and Chinese are not segmented."""
    if delimiter := settings.get("delimiter"):
        items = (normalized(item, settings).strip(ASCII_SPACE) for item in text.split(delimiter))
        tokens = [re.sub(f"[{ASCII_SPACE}]", " ", item) for item in items if item]
    elif settings.get("tokenizer", "whitespace") == "whitespace":
        tokens = _SPACED_TOKEN.findall(normalized(text, settings))
    else:
        tokens = prose_words(normalized(text, settings))
    return [fold(token, settings) for token in tokens]


def could_give(settings: Mapping[str, Any], word: str) -> bool:
    """Whether this tokeniser can have made the word."""
    tokens = plain_tokens(word, settings)
    return tokens == [word] or (settings.get("tokenizer") == "whitespace" and " ".join(tokens) == word)


class WordIndex:
    """Finds the rows of words. `text.query_words.word_index` builds one from a tokeniser's settings.

    `rows` maps each word to its row, if the caller has that dictionary already.
    """

    def __init__(
        self, words: list[str], tokenize: Callable[[str], list[str]], rows: dict[str, int] | None = None
    ) -> None:
        self.words, self._tokenize, self._rows = words, tokenize, rows
        self._scans, self._warned = 0, False

    def exact(self, word: str) -> int | None:
        """The row of the word as it is typed."""
        self._scans += 1
        if self._rows is None and self._scans > _SCANS:
            self._rows = dict(zip(self.words, range(len(self.words)), strict=True))
        if self._rows is not None:
            return self._rows.get(word)
        try:
            return self.words.index(word)
        except ValueError:
            return None

    def tokens(self, word: str) -> dict[str, int | None]:
        """The tokens that stand for a word, with their rows. A known word or phrase is one token."""
        if (row := self.exact(word)) is not None:
            return {word: row}
        tokens = self._tokenize(word) or [word]
        phrase = " ".join(tokens)
        for spelling in dict.fromkeys([phrase.replace(" ", "_"), phrase]):
            if spelling != word and (row := self.exact(spelling)) is not None:
                return {spelling: row}
        return {token: None if token == word else self.exact(token) for token in tokens}

    def row(self, word: str) -> int | None:
        """The one row that stands for a word of a list, or None."""
        try:
            row, *others = self.tokens(word).values()
        except WordvecError as error:
            if not self._warned:
                log.warning(f"words are matched only as they are typed, because {error}")
            self._warned = True
            return None
        return None if others else row

    def rows(self, words: Iterable[str]) -> tuple[list[int], list[str]]:
        """The distinct rows of the words, in the order given, and the words that have none."""
        rows = {word: self.row(word) for word in words}
        found = dict.fromkeys(row for row in rows.values() if row is not None)
        return list(found), [word for word, row in rows.items() if row is None]
