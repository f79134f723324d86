"""Skip-gram on a cluster. Each worker reads a round's ids, and keeps the pairs of its own input words.

That is 4 bytes a token for each partition; shipping the pairs would take about ten times as much.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvec_cli.backends.dask.rows import RowShard, places_of
from wordvec_cli.backends.dask.superblocks import Superblock
from wordvec_cli.backends.dask.tasks import TaskContext
from wordvec_cli.core.arrays import Doubles, Int32s, Int64s
from wordvec_cli.kernels.train.draws import OWN
from wordvec_cli.kernels.train.groups import count_own_pairs, place_own_pairs, select_inputs
from wordvec_cli.kernels.train.negative import new_workspace, train_blocks
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import IdStore
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import Assignment, ClassPlan
from wordvec_cli.train.word2vec.sampling import Sampler


@dataclass(frozen=True)
class RoundPlan:
    """The client makes NumPy's draws, which another NumPy version on a worker might not repeat."""

    job_starts: Int64s
    rates: Doubles
    window_key: int
    assignment_key: int
    noise_key: int


class Drawn(NamedTuple):
    """Pairs and noise tables name a word by its row within its group."""

    round_plan: RoundPlan
    pairs: Int32s
    starts: Int64s
    tables: Int32s
    noise_weights: Doubles
    tokens: int


class SkipGram:
    def __init__(self, plan: ClassPlan, ids: IdStore) -> None:
        self.classes, self.input_class = plan.classes, plan.input_class
        self._plan, self._ids = plan, ids

    def round_plan(self, epoch: int, number: int) -> RoundPlan:
        corpus = self._plan.corpus
        keys = (
            corpus.window_key(epoch),
            self._plan.assignment_key(epoch, number),
            corpus.noise_key(epoch, number),
        )
        return RoundPlan(corpus.job_starts(epoch, number), corpus.rates(epoch, number, self.classes), *keys)

    def _assignment(self, round_plan: RoundPlan) -> Assignment:
        assignment = self._plan.empty_assignment()
        self._plan.fill_assignment(assignment, round_plan.assignment_key, range(self.classes))
        return assignment

    def output_class(self, round_plan: RoundPlan) -> Int32s:
        return self._assignment(round_plan).output_class

    def draw(self, task: TaskContext, round_plan: RoundPlan, superblock: Superblock) -> tuple[Int32s, Drawn]:
        assignment, size = self._assignment(round_plan), len(self.input_class)
        input_row = places_of(superblock.members(self.input_class, superblock.input_group), size)
        output_row = np.empty(size, np.int32)
        for group in range(superblock.groups):
            members = superblock.members(assignment.output_class, group)
            output_row[members] = np.arange(len(members))
        assignment.tables[:, :, OWN:] = output_row[assignment.tables[:, :, OWN:]]
        input_block = self.input_class * np.int32(self.classes)
        shares = np.array_split(round_plan.job_starts, task.threads)
        sizes = np.zeros((task.threads, self.classes**2), np.int64)

        def sample(thread: int) -> tuple[tuple[Int32s, Int32s, Int32s], int]:
            kept, tokens = Sampler(self._plan.corpus, self._ids).sample(shares[thread], round_plan.window_key)
            before, own = np.empty(len(kept) + 1, np.int32), np.empty((len(kept), 2), np.int32)
            select_inputs(kept, input_row, input_block, before, own)
            count_own_pairs(kept, before, own, assignment.output_class, sizes[thread])
            return (kept, before, own), tokens

        with ThreadTeam(task.threads) as team:
            sampled, tokens = zip(*team.each(sample), strict=True)
            starts = np.concatenate([[0], sizes.sum(axis=0).cumsum()])
            pairs, cursors = np.empty((starts[-1], 2), np.int32), starts[:-1] + sizes.cumsum(axis=0) - sizes

            def place(thread: int) -> None:
                kept, before, own = sampled[thread]
                place_own_pairs(
                    kept, before, own, assignment.output_class, output_row, cursors[thread], pairs
                )

            team.each(place)
        return assignment.output_class, Drawn(
            round_plan, pairs, starts, assignment.tables, assignment.noise_weights, sum(tokens)
        )

    def train(
        self, task: TaskContext, drawn: Drawn, superblock: Superblock, inputs: RowShard, outputs: RowShard
    ) -> Totals:
        corpus = self._plan.corpus
        work = (inputs.values, outputs.values, drawn.pairs, drawn.starts, drawn.tables, drawn.noise_weights)
        pace = (drawn.round_plan.rates, drawn.round_plan.noise_key, corpus.loss_mask)
        losses = np.zeros((self.classes**2, 2))
        with ThreadTeam(min(task.threads, superblock.width)) as team:
            workspaces = [new_workspace(corpus.options.negative) for _ in range(team.size)]
            team.work_through(
                self.classes,
                superblock.blocks(),
                lambda board, own, thread: train_blocks(board, own, *work, *pace, losses, workspaces[thread]),
            )
        loss, samples = losses.sum(axis=0)
        is_first = superblock.input_group == superblock.turn == 0  # every partition has read the same tokens
        return Totals(drawn.tokens * is_first, float(loss), int(samples))
