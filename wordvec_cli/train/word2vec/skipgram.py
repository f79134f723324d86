"""Skip-gram with negative sampling, on the block schedule: draw a round's pairs, sort them, train them."""

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s, sort_cursors
from wordvec_cli.core.report import Advance, log
from wordvec_cli.kernels.train.classes import Assignment
from wordvec_cli.kernels.train.negative import Model, PairBlocks, new_workspace, train_blocks
from wordvec_cli.kernels.train.windows import Layout, Selection, place_pairs, select_inputs
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import ClassPlan, plan_classes
from wordvec_cli.train.word2vec.model import CorpusTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan, RoundPlan
from wordvec_cli.train.word2vec.sampling import Sampler

_NO_PAIRS = np.empty((0, 2), np.int32)


def draw_blocks(
    plan: ClassPlan,
    now: RoundPlan,
    assigned: Assignment,
    rows: tuple[Int32s, Int32s],
    samplers: list[Sampler],
    team: ThreadTeam,
) -> tuple[PairBlocks, int]:
    """A round's pairs by block, and the tokens read. `rows` gives each word's input row and output row.

    In each block the pairs keep the jobs' order, whichever thread took which job.
    """
    inputs, outputs = (
        Layout(rows[0], plan.input_class * np.int32(plan.classes)),
        Layout(rows[1], assigned.output_class),
    )
    jobs, sizes = np.array_split(now.job_starts, team.size), np.zeros((team.size, plan.classes**2), np.int64)

    def sample(thread: int) -> tuple[Selection, int]:
        kept, tokens = samplers[thread].sample(jobs[thread], now.window_key)
        selection = Selection(kept, np.empty(len(kept) + 1, np.int32), np.empty((len(kept), 2), np.int32))
        select_inputs(selection, inputs)
        place_pairs(selection, outputs, sizes[thread], _NO_PAIRS)
        return selection, tokens

    selections, tokens = zip(*team.each(sample), strict=True)
    starts, cursors = sort_cursors(sizes)
    pairs = np.empty((starts[-1], 2), np.int32)
    team.each(lambda thread: place_pairs(selections[thread], outputs, cursors[thread], pairs))
    noise = assigned.tables, assigned.noise_weights
    return PairBlocks(pairs, starts, *noise, now.rates, now.noise_key, plan.corpus.loss_mask), sum(tokens)


def train_pair_blocks(
    model: Model, blocks: PairBlocks, chosen: Int64s, negative: int, team: ThreadTeam
) -> Totals:
    losses, works = np.zeros((len(blocks.starts) - 1, 2)), [new_workspace(negative) for _ in range(team.size)]
    team.work_through(
        len(blocks.tables), chosen, lambda one: train_blocks(one, model, blocks, works[one.thread], losses)
    )
    loss, samples = losses.sum(axis=0)
    return Totals(0, loss, samples)


class SkipGramTrainer(CorpusTrainer):
    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam) -> None:
        super().__init__(corpus, plan, team, len(corpus.vocabulary))
        self._classes, self._rows = plan_classes(plan), np.arange(len(corpus.vocabulary), dtype=np.int32)
        log.info(f"word classes: {self._classes.classes:,}")

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        classes, team, model = self._classes, self._team, Model(self._inputs, self._outputs)
        now = self._plan.round(epoch, number, classes.classes)
        assigned = classes.assign(now.class_key, team.map)
        blocks, tokens = draw_blocks(classes, now, assigned, (self._rows, self._rows), self._samplers, team)
        totals = train_pair_blocks(
            model, blocks, np.arange(classes.classes**2), self._plan.options.negative, team
        )
        advance(tokens)
        return totals + Totals(tokens)
