"""Skip-gram on a cluster. Each worker reads a round's ids, and keeps the pairs of its own input words.

That is 4 bytes a token for each partition; shipping the pairs would take about ten times as much.
"""

import math
from typing import NamedTuple

import numpy as np

from wordvec_cli.backends.dask.cluster import task_threads
from wordvec_cli.backends.dask.superblocks import Method, RowShard, Superblock, places_of
from wordvec_cli.core.arrays import Int32s, padded_width
from wordvec_cli.kernels.train.draws import OWN
from wordvec_cli.kernels.train.negative import Model, PairBlocks
from wordvec_cli.kernels.train.negative_step import new_workspace
from wordvec_cli.schedule.team import ThreadTeam, power_of_two_within
from wordvec_cli.text.token_ids import IdStore
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import ClassPlan
from wordvec_cli.train.word2vec.plan import RoundPlan
from wordvec_cli.train.word2vec.skipgram import PairDrawer, train_pair_blocks

Drawn = tuple[PairBlocks, int]

# The costs of docs/cluster.md, in seconds: a core's for a pair at the defaults, a copied byte's and a task's.
_PAIR, _COPIED_BYTE, _TASK = 49e-9, 6e-10, 5e-4
_REPEATED = 0.1  # the share of the arithmetic that every worker does whole, to draw its own pairs
_FEWEST_ROUNDS = 20  # in a run; with fewer, the vectors get worse


class RoundSeconds(NamedTuple):
    arithmetic: float
    copying: float
    network: float
    dask: float


def round_seconds(alone: float, matrix_bytes: int, groups: int, bits_a_second: float = 1e10) -> RoundSeconds:
    """Predict a round on a cluster, from the seconds that it takes one of the machines `alone`."""
    return RoundSeconds(
        alone * (_REPEATED + (1 - _REPEATED) / groups),
        2 * matrix_bytes * _COPIED_BYTE,
        8 * matrix_bytes * (1 - 1 / groups**2) / bits_a_second,
        3 * groups**2 * _TASK,
    )


def round_advice(plan: ClassPlan, threads: list[int]) -> str | None:
    """A note if the rounds are too short to pay on workers with these thread counts, and else None."""
    corpus, options = plan.corpus, plan.corpus.options
    groups = min(plan.classes, power_of_two_within(len(threads)))
    alone = _PAIR * options.dim * (1 + options.negative) / 600 / min(threads)
    shared, *fixed = round_seconds(alone, 4 * len(plan.input_class) * padded_width(options.dim), groups)
    # The overhead should stay below both what a pair costs on the cluster and what the cluster saves on it.
    margin, overhead = min(shared, alone - shared), sum(fixed)
    pairs = corpus.epoch_pairs / corpus.rounds
    if groups == 1 or pairs * margin >= overhead:
        return None
    longest = corpus.epoch_pairs * min(options.epochs / _FEWEST_ROUNDS, 1)
    advice = "longer ones would cost this run accuracy, so one machine may be faster"
    if longest * margin >= overhead and options.subwords is None:
        length = math.ceil(min(4 * overhead / margin, longest))
        advice = f"try --round-pairs {round(length, 2 - len(str(length)))}"
    return f"rounds of about {pairs:,.0f} pairs are too short for {groups} workers at 10 Gbit/s; {advice}"


class SkipGram(Method):
    def __init__(self, plan: ClassPlan, ids: IdStore) -> None:
        self.classes, self.input_class = plan.classes, plan.input_class
        self._plan, self._ids, self.epochs = plan, ids, plan.corpus.options.epochs

    def round_plan(self, epoch: int, number: int) -> RoundPlan:
        return self._plan.corpus.round(epoch, number, self.classes)

    def output_class(self, now: RoundPlan) -> Int32s:
        return self._plan.assign(now.class_key).output_class

    def draw(self, now: RoundPlan, superblock: Superblock) -> tuple[Int32s, Drawn]:
        """Draw one group's pairs. They and the noise tables name a word by its row within its group."""
        assigned, size = self._plan.assign(now.class_key), len(self.input_class)
        input_row = places_of(superblock.members(self.input_class, superblock.input_group), size)
        output_row = np.empty(size, np.int32)
        for group in range(superblock.groups):
            members = superblock.members(assigned.output_class, group)
            output_row[members] = np.arange(len(members))
        assigned.tables[:, :, OWN:] = output_row[assigned.tables[:, :, OWN:]]
        with ThreadTeam(task_threads()) as team:
            drawn = PairDrawer(self._plan, self._ids, input_row, team).draw(now, assigned, output_row)
        return assigned.output_class, drawn

    def train(self, drawn: Drawn, superblock: Superblock, inputs: RowShard, outputs: RowShard) -> Totals:
        (blocks, tokens), options = drawn, self._plan.corpus.options
        model = Model(inputs.values, outputs.values, options.dim)
        with ThreadTeam(min(task_threads(), superblock.width)) as team:
            works = [new_workspace(options.negative) for _ in range(team.size)]
            totals = train_pair_blocks(model, blocks, superblock.blocks(), works, team)
        is_first = superblock.input_group == superblock.turn == 0  # every partition has read the same tokens
        return totals + Totals(tokens * is_first)
