"""Chooses the words to test: by their counts, by `--words` and by `--skip`."""

import os
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvec_cli.compare.corpora import JointCorpus
from wordvec_cli.core.arrays import Int64s
from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.compare import PARTS_OF_SPEECH, WORD_CLASSES, CompareOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.quoting import quoted, quoted_list
from wordvec_cli.core.report import log
from wordvec_cli.core.word_index import WordIndex
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.word_lists import read_words
from wordvec_cli.streams import STANDARD, is_path
from wordvec_cli.text.segmenters import part_of_speech

_NUMBER = re.compile(r"[\W_]*\d")  # also $5, 30th and 1990s
_MANY = "outside its commonest era and twice that in all"


def skip_values(skip: Any) -> list[Any]:
    """Return `skip` as a list of classes, files and lists of words. A list that names neither is of words."""
    if is_path(skip) or hasattr(skip, "read") or not isinstance(skip, Iterable):
        return [] if skip is None else [skip]
    values = list(skip)
    is_word = [isinstance(one, str) and one not in WORD_CLASSES and not os.path.isfile(one) for one in values]
    return [values] if values and all(is_word) else values


class Selection:
    """The user's choice of words. Its lists are read at once, so that a bad one costs no time."""

    def __init__(self, words: ListSource | None, skip: list[Any], text: TextOptions) -> None:
        self._listed = None if words is None else read_words(words)
        self._listed_in = source_name(words, "words")
        self._skipped: list[str] = []
        self._tags: set[str] = set()  # UniDic's, and "numbers"
        for value in skip:
            if isinstance(value, str) and value in WORD_CLASSES:
                if value != "numbers" and text.tokenizer != "ja":
                    raise OptionError(f"--skip {value} needs --tokenizer ja; or list the words in a file")
                self._tags.update(PARTS_OF_SPEECH.get(value, [value]))
            elif is_path(value) and os.fspath(value) != STANDARD and not os.path.exists(value):
                raise WordvecError(
                    f"--skip {quoted(os.fspath(value))}: no such file; give a file of words, numbers, or "
                    f"with --tokenizer ja one of {', '.join(PARTS_OF_SPEECH)}"
                )
            else:
                self._skipped += read_words(value)

    def tested(self, joint: JointCorpus, options: CompareOptions, index: WordIndex) -> Int64s:
        """Return the ids of the words to test."""
        words, least, total = joint.vocabulary.words, options.min_count, joint.vocabulary.counts
        # With many eras, a word must have enough uses for two sides, and enough outside its commonest era.
        support = total if options.frequency else np.minimum(total - joint.counts.max(axis=0), total // 2)
        where = "in all" if options.frequency else "in each corpus" if len(joint.eras) == 2 else _MANY
        names = " and ".join(era.name for era in joint.eras) if len(joint.eras) == 2 else "the eras"
        if not support.any():
            raise WordvecError(f"{names} share no word; check their language, --tokenizer and --lowercase")
        if support.max() < least:
            raise WordvecError(
                f"{names}: too little text: no word occurs {least:,} times {where}, and the nearest is "
                f"{quoted(words[support.argmax()])} with {support.max():,}; give more text, "
                "or lower --min-count"
            )
        if self._listed is None:
            ids = np.flatnonzero(np.maximum(support, joint.counts.max(axis=0)) >= least).tolist()
        else:
            known, missing = index.rows(self._listed)
            ids = sorted(at for at in known if support[at] >= least)
            missing += [words[at] for at in known if support[at] < least]
            fault = f"{self._listed_in}: not {least:,} times {where}: {quoted_list(missing)}"
            if not ids:
                raise WordvecError(f"{fault}; list other words, or lower --min-count")
            if missing:
                log.warning(f"{fault}; left out")
        skipped = set(index.rows(self._skipped)[0])
        kept = [at for at in ids if at not in skipped and not self._is_in_skipped_class(words[at])]
        tested = np.array([at for at in kept if support[at] >= least], np.int64)
        if not len(tested):
            raise WordvecError("--skip leaves no word to test; skip fewer, or lower --min-count")
        if self._skipped or self._tags:
            log.info(f"--skip left out {len(ids) - len(kept):,} words")
        if rare := [words[at] for at in kept if support[at] < least]:
            log.info(
                f"{len(rare):,} words are common on one side but too rare on the other to compare: "
                f"{quoted_list(rare, 3)}; --frequency tests them"
            )
        return tested

    def _is_in_skipped_class(self, word: str) -> bool:
        if "numbers" in self._tags and (word.isnumeric() or _NUMBER.match(word)):
            return True
        return bool(self._tags - {"numbers"}) and not self._tags.isdisjoint(part_of_speech(word))
