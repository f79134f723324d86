"""Counterfactual substitution (Maudslay, Gonen, Cotterell and Teufel, 2019), on a block's ids."""

import os
from collections import Counter
from dataclasses import replace

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.messages import OptionError, log, quoted
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.core.options.fairness import AXES
from wordvec_cli.core.spelling import lower_case, plain_tokens, respelled
from wordvec_cli.formats.axes import swap_pairs
from wordvec_cli.formats.word_lists import read_pairs
from wordvec_cli.kernels.text.rewriting import swap_in_lines
from wordvec_cli.text.word_table import WordTable, spelled_words

# `--tokenizer words` keeps these on the word, as in `she's` and `John's`.
_ENDINGS = ("", "'s", "'d", "'ll")
_MOST_IMBALANCE = 0.2


def with_pairs_read(text: TextOptions, may_hold_lists: bool) -> TextOptions:
    """The options with the pairs themselves in `swap`. A user's word that can never be a token is reported.

    A token holds a space only with a delimiter, from a user dictionary, or if the corpus `may_hold_lists`.
    """
    if text.swap is None:
        return text
    pairs, settings = _read_pairs(text), text.settings()
    is_own = not (isinstance(text.swap, str) and text.swap in AXES) and not text.user_dict
    split = [word for pair in pairs for word in pair if is_own and len(plain_tokens(word, settings)) != 1]
    if split:
        word = max(split, key=lambda word: " " in word)
        cause = f"--swap exchanges single tokens, and this tokeniser splits {quoted(word)}"
        if " " in word and not (may_hold_lists and settings["tokenizer"] == "whitespace"):
            raise OptionError(f"{cause}; join its words with 'wordvec phrases' first, or remove the pair")
        log.warning(f"{cause}, so in running text such pairs never match")
    return replace(text, swap=pairs)


def report_swaps(label: str, swaps: Counter[str]) -> None:
    """Say how many of a corpus's paired tokens were exchanged, with a warning unless it is about half."""
    done = f"--swap exchanged {swaps['swapped']:,} of {swaps['paired']:,} paired tokens"
    if not swaps["paired"]:
        log.warning(f"{label}: --swap exchanged no token; check that the pairs are spelled as its tokens are")
    elif abs(swaps["swapped"] / swaps["paired"] - 0.5) > _MOST_IMBALANCE:
        log.warning(
            f"{label}: {done}, far from half, since they are on too few lines; put a sentence on each line"
        )
    else:
        log.info(done)


def _read_pairs(text: TextOptions, flag: str = "--swap") -> list[tuple[str, str]]:
    """The pairs that `text.swap` names or holds."""
    if isinstance(name := text.swap, str) and name in AXES:
        return swap_pairs("gender-ja" if (name, text.tokenizer) == ("gender", "ja") else name)
    if isinstance(name, str) and name.isalpha() and not os.path.exists(name):
        raise OptionError(f"{flag} must be a file of pairs or one of {', '.join(AXES)}, not {quoted(name)}")
    return read_pairs(name or ())


def _forms(word: str) -> list[str]:
    cased = (word, lower_case(word), word[0].upper() + word[1:])
    return [*(form + end for form in cased for end in _ENDINGS), *((word + end).upper() for end in _ENDINGS)]


def swap_partners(text: TextOptions, flag: str = "--swap") -> dict[bytes, bytes]:
    """Each word's partner, spelled as in a `WordTable`. A word in several pairs takes its first."""
    pairs = _read_pairs(text, flag)
    forms = [form for pair in pairs for both in zip(*map(_forms, pair), strict=True) for form in both]
    spelled = spelled_words(respelled("\0".join(forms), text.settings()).split("\0")).split(b" ")
    partners = spelled.copy()
    partners[::2], partners[1::2] = spelled[1::2], spelled[::2]
    return dict(zip(reversed(spelled), reversed(partners), strict=True))


class Swapper:
    """Exchanges paired words in blocks of tokens. Threads may share one."""

    def __init__(self, text: TextOptions) -> None:
        partners = swap_partners(text)
        self._seed, self._table = text.swap_seed, WordTable(len(partners))
        self._table.add(b" ".join(partners))
        self._partners = np.array(list(partners.values()), object)

    def swap(
        self, ids: Int32s, spelled: bytes, counts: Int64s, line: int
    ) -> tuple[bytes, Int64s, Counter[str]]:
        """Swap a block's `ids` in place. Return its new words and counts, and figures for `report_swaps`.

        `line` is the number of lines in the corpus before the block.
        """
        found = self._table.find(spelled, len(counts))
        paired = np.flatnonzero(found >= 0)
        partners = np.full(len(found), -1, np.int32)
        partners[paired] = len(found) + np.arange(len(paired))
        swaps = Counter(paired=int(counts[paired].sum()))
        counts = np.append(counts, np.zeros(len(paired), np.int64))
        swaps["swapped"] = swap_in_lines(ids, partners, counts, self._seed, line)
        return spelled + b" ".join([*self._partners[found[paired]], b""]), counts, swaps
