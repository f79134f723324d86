"""The look-up of a user's word in a list of words: as typed, or else as the tokeniser spells it."""

from collections.abc import Callable, Iterable

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log

_SCANS = 12  # scanning the words this often costs about as much as putting them in a dictionary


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
