"""Skip-gram's classes, and the noise that each of them supplies."""

from dataclasses import dataclass

import numpy as np

from wordvec_cli.core.arrays import Doubles, Int32s
from wordvec_cli.kernels.train.classes import assign_class
from wordvec_cli.schedule.blocks import power_of_two_within
from wordvec_cli.train.word2vec.plan import CorpusPlan, kernel_key

# A word that fills much of its class would meet too little noise.
_HEAVIEST_PART_OF_CLASS = 0.5
_FEWEST_CLASS_WORDS = 64
_FEWEST_BLOCK_PAIRS = 2_000
_MOST_CLASSES = 256


@dataclass(frozen=True)
class Assignment:
    """One round's output classes."""

    output_class: Int32s  # per word
    tables: Int32s  # per class: an alias table of its noise words
    noise_weights: Doubles  # per class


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

    def empty_assignment(self) -> Assignment:
        words = len(self.ranked)
        tables = np.empty((self.classes, -(-words // self.classes), 3), np.int32)
        return Assignment(np.empty(words, np.int32), tables, np.empty(self.classes))

    def assignment_key(self, epoch: int, number: int) -> int:
        return kernel_key(self.corpus.options.seed, "assignment", epoch, number)

    def fill_assignment(self, assignment: Assignment, key: int, output_classes: range) -> None:
        """Fill some of the classes. Threads may fill others at the same time."""
        members, loads = np.empty(assignment.tables.shape[1], np.int32), np.empty(assignment.tables.shape[1])
        words = (self.ranked, self.corpus.shares, self.corpus.noise)
        for chosen in output_classes:
            assignment.noise_weights[chosen] = assign_class(
                chosen,
                self.classes,
                key,
                *words,
                members,
                loads,
                assignment.output_class,
                assignment.tables[chosen],
            )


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
    assignment = single.empty_assignment()
    single.fill_assignment(assignment, 0, range(1))
    table: Int32s = assignment.tables[0]
    return table
