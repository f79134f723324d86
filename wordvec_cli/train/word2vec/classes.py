"""Skip-gram's classes, and the noise that each of them supplies.

A word that filled much of its class would meet too little noise, and hold up the other classes. So a heavy
word gets copies, each with an equal part of its tokens and its noise. They train as words of their own, which
all have the same best vector. The word's own row is the one exported, so nothing needs merging.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordvec_cli.core.arrays import Int32s
from wordvec_cli.kernels.train.classes import Assignment, Words, assign_classes
from wordvec_cli.kernels.train.windows import Sampling
from wordvec_cli.schedule.team import ThreadTeam, power_of_two_within
from wordvec_cli.train.protocol import kernel_key
from wordvec_cli.train.word2vec.plan import CorpusPlan

# A class's heaviest word, or copy, has at most this part of its tokens.
_HEAVIEST_PART_OF_CLASS = 0.25
_FEWEST_CLASS_WORDS = 64
_FEWEST_BLOCK_PAIRS = 400
_MOST_CLASSES = 256


@dataclass(frozen=True)
class ClassPlan:
    """Assigns words to classes: each run of `classes` words, by falling frequency, gives one to every class.

    Input classes are fixed. Output classes are assigned afresh every round, since noise comes from the
    target's class, and a word should in time compete with all others.
    """

    corpus: CorpusPlan
    classes: int
    copied: Int32s  # the word of each row after the vocabulary's own
    words: Words  # with the copies
    sampling: Sampling

    def assign(self, key: int, team: ThreadTeam | None = None) -> Assignment:
        count, size = len(self.words.ranked), -(-len(self.words.ranked) // self.classes)
        tables = np.empty((self.classes, size, 3), np.int32)
        out = Assignment(np.empty(count, np.int32), tables, np.empty(self.classes))

        def assign(part: slice) -> None:
            scratch = np.empty(size, np.int32), np.empty(size)
            assign_classes((part.start, part.stop), key, self.words, out, *scratch)

        team.split(assign, self.classes) if team else assign(slice(0, self.classes))
        return out

    @cached_property
    def input_class(self) -> Int32s:
        """Each word's input class. It is random, since evenly spaced rows would share few cache sets."""
        return self.assign(kernel_key(self.corpus.options.seed, "input classes")).output_class


def plan_classes(corpus: CorpusPlan) -> ClassPlan:
    by_words = np.count_nonzero(corpus.shares) / _FEWEST_CLASS_WORDS
    by_pairs = (corpus.epoch_pairs / corpus.rounds / _FEWEST_BLOCK_PAIRS) ** 0.5
    classes = power_of_two_within(min(by_words, by_pairs, _MOST_CLASSES))
    rows = np.ceil(corpus.shares * classes / _HEAVIEST_PART_OF_CLASS * (classes > 1)).clip(1).astype(np.int32)
    words = np.arange(len(rows), dtype=np.int32)
    copied = np.repeat(words, rows - 1)
    copies = np.column_stack([rows, len(rows) + (rows - 1).cumsum() - (rows - 1)]).astype(np.int32)
    shares, noise = ((one / rows)[np.append(words, copied)] for one in (corpus.shares, corpus.noise))
    ranked = np.argsort(-shares, kind="stable").astype(np.int32)
    sampling = corpus.sampling._replace(copies=copies[: copied.max(initial=-1) + 2])
    return ClassPlan(corpus, classes, copied, Words(ranked, shares, noise), sampling)


def whole_noise_table(corpus: CorpusPlan) -> Int32s:
    """An alias table of the whole vocabulary, for trainers that use no classes."""
    words = Words(np.arange(len(corpus.noise), dtype=np.int32), corpus.shares, corpus.noise)
    table: Int32s = ClassPlan(corpus, 1, words.ranked[:0], words, corpus.sampling).assign(0).tables[0]
    return table
