"""Assigns words to an output class, and builds the table that its noise is drawn from."""

from typing import NamedTuple

from wordvec_cli.core.arrays import Doubles, Int32s
from wordvec_cli.kernels.jit import kernel
from wordvec_cli.kernels.train.board import ClassRange
from wordvec_cli.kernels.train.draws import below, fill_alias_table, random_bits


class Words(NamedTuple):
    ranked: Int32s  # by falling share
    shares: Doubles  # per word: of the tokens
    noise: Doubles  # per word: of the noise


class Assignment(NamedTuple):
    """One round's output classes."""

    output_class: Int32s  # per word
    tables: Int32s  # per class: an alias table of its noise words
    noise_weights: Doubles  # per class


@kernel
def assign_classes(
    part: ClassRange, key: int, words: Words, out: Assignment, members: Int32s, loads: Doubles
) -> None:
    """Give each class in `part` one word from each run of `ranked`. `members` and `loads` are scratch.

    A word serves as noise only for pairs whose target is another word of its class. Dividing by those
    targets' share gives each word, on average, the push that noise from the whole vocabulary would.
    """
    (ranked, shares, noise), classes = words, len(out.tables)
    for chosen in range(part[0], part[1]):
        class_share = 0.0
        for run in range(len(members)):
            rank = run * classes + (chosen ^ below(random_bits(key, run), classes))
            if rank < len(ranked):
                members[run], loads[run] = ranked[rank], noise[ranked[rank]]
                out.output_class[ranked[rank]] = chosen
                class_share += shares[ranked[rank]]
            else:  # the last run is short
                members[run], loads[run] = members[0], 0.0
        weight = 0.0
        for run in range(len(members)):
            if classes > 1:
                loads[run] /= class_share - shares[members[run]]
            weight += loads[run]
        for run in range(len(members)):
            loads[run] *= len(members) / weight
        fill_alias_table(members, loads, out.tables[chosen])
        out.noise_weights[chosen] = weight
