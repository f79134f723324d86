"""Suggests known words for one that is missing: the "did you mean" of an error."""

import re
import unicodedata
from functools import cached_property

_SUGGESTIONS = 3
_LONGEST_TYPED = 64


class Suggester:
    """Suggests known words: other letter cases, else the word with a tag, else near spellings."""

    def __init__(self, words: list[str]) -> None:
        self._words = words

    @cached_property
    def _plain_words(self) -> list[str]:
        return list(map(_plain, self._words))

    def suggest(self, word: str) -> list[str]:
        wanted = _plain(word)
        edits = 0 if not 1 < len(wanted) <= _LONGEST_TYPED else 1 if len(wanted) < 7 else 2
        # One edit leaves the head or the tail whole, and so do most pairs of edits: a quick first filter.
        third = max(len(wanted) // 3, 1)
        head, tail, letters = wanted[:third], wanted[-third:], set(wanted)
        near = sorted(
            (distance, known[:1] != wanted[:1], row)  # the first letter is seldom the wrong one
            for row, known in enumerate(self._plain_words)
            if (known.startswith(head) or known.endswith(tail))
            and abs(len(known) - len(wanted)) <= edits
            and len(letters.symmetric_difference(known)) <= 2 * edits
            and (distance := _edit_distance(wanted, known) if edits else int(known != wanted)) <= edits
        )
        nearest = [self._words[row] for distance, _, row in near[:_SUGGESTIONS] if distance == near[0][0]]
        return nearest if near and near[0][0] == 0 else self._tagged(wanted)[:_SUGGESTIONS] or nearest

    def _tagged(self, wanted: str) -> list[str]:
        """Find keys such as `cat_NOUN`, `cat|NN`, `cat.n.01`, `/c/en/cat` and `en:cat`."""
        key = re.compile(rf"(.*[/:])?(?i:{re.escape(wanted)})(_[A-Z]+|[|/#].+|[-._][nvarj](\.\d+)?)?")
        pairs = zip(self._words, self._plain_words, strict=True)
        return [word for word, plain in pairs if wanted in plain and key.fullmatch(word)]


def _plain(word: str) -> str:
    """Fold what is easily typed another way: case, width, composed accents, and a space for `_`."""
    return unicodedata.normalize("NFKC", word).casefold().replace(" ", "_")


def _edit_distance(a: str, b: str) -> int:
    """Count the letters added, dropped, changed, or swapped with the next (Damerau-Levenshtein)."""
    before: list[int] = []
    above = list(range(len(b) + 1))
    for i in range(len(a)):
        row = [i + 1]
        for j in range(len(b)):
            cost = min(above[j + 1] + 1, row[j] + 1, above[j] + (a[i] != b[j]))
            swapped = i and j and a[i] == b[j - 1] and a[i - 1] == b[j]
            row.append(min(cost, before[j - 1] + 1) if swapped else cost)
        before, above = above, row
    return above[-1]
