"""Skip-gram's classes, and the noise that each of them supplies."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from wordvec_cli.core.arrays import Int32s
from wordvec_cli.kernels.train.classes import Assignment, Words, assign_class
from wordvec_cli.schedule.blocks import power_of_two_within
from wordvec_cli.train.word2vec.plan import CorpusPlan

# A word that fills much of its class would meet too little noise.
_HEAVIEST_PART_OF_CLASS = 0.5
_FEWEST_CLASS_WORDS = 64
_FEWEST_BLOCK_PAIRS = 2_000
_MOST_CLASSES = 256


@dataclass(frozen=True)
class ClassPlan:
    """Each run of `classes` words, by falling frequency, gives one word to every class.

    Input classes are fixed. Output classes are assigned afresh every round, since noise comes from the
    target's class, and a word should in time compete with all others.
    """

    corpus: CorpusPlan
    classes: int
    ranked: Int32s
    input_class: Int32s

    def assign(self, key: int, run: Callable[..., Iterable[None]] = map) -> Assignment:
        """One round's output classes. `run` maps over the classes, and may do so on threads."""
        count, words = len(self.ranked), Words(self.ranked, self.corpus.shares, self.corpus.noise)
        size = -(-count // self.classes)
        out = Assignment(
            np.empty(count, np.int32), np.empty((self.classes, size, 3), np.int32), np.empty(self.classes)
        )
        list(
            run(
                lambda one: assign_class(one, key, words, out, np.empty(size, np.int32), np.empty(size)),
                range(self.classes),
            )
        )
        return out


def plan_classes(corpus: CorpusPlan) -> ClassPlan:
    words = len(corpus.shares)
    classes = power_of_two_within(
        min(
            _HEAVIEST_PART_OF_CLASS / corpus.shares.max(),
            np.count_nonzero(corpus.shares) / _FEWEST_CLASS_WORDS,
            (corpus.epoch_pairs / corpus.rounds / _FEWEST_BLOCK_PAIRS) ** 0.5,
            _MOST_CLASSES,
        )
    )
    ranked = np.argsort(-corpus.shares, kind="stable").astype(np.int32)
    run, place = np.divmod(np.arange(words), classes)
    input_class = np.empty(words, np.int32)
    input_class[ranked] = np.where(run % 2, classes - 1 - place, place)  # back and forth evens the loads
    return ClassPlan(corpus, classes, ranked, input_class)


def whole_noise_table(corpus: CorpusPlan) -> Int32s:
    """An alias table of the whole vocabulary, for trainers that use no classes."""
    words = len(corpus.noise)
    single = ClassPlan(corpus, 1, np.arange(words, dtype=np.int32), np.zeros(words, np.int32))
    table: Int32s = single.assign(0).tables[0]
    return table
