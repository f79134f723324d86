"""Skip-gram with negative sampling, on the block schedule: draw a round's pairs, sort them, train them."""

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s, sort_cursors
from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.messages import Advance, log
from wordvec_cli.kernels.simd.primitives import TAGGED
from wordvec_cli.kernels.train.classes import Assignment
from wordvec_cli.kernels.train.negative import Model, PairBlocks, train_blocks
from wordvec_cli.kernels.train.negative_step import Workspace, new_workspace
from wordvec_cli.kernels.train.pairs import Layout, Selection, count_pairs, place_pairs, sort_by_input_class
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import IdStore, TokenIds
from wordvec_cli.train.protocol import Totals
from wordvec_cli.train.word2vec.classes import ClassPlan, plan_classes
from wordvec_cli.train.word2vec.model import CorpusTrainer
from wordvec_cli.train.word2vec.plan import CorpusPlan, RoundPlan, Sampler

# A longer round is drawn in batches, so that a cluster's worker holds its own pairs but not all the tokens.
_JOBS_IN_BATCH = 2_048


class PairDrawer:
    """Draws a round's pairs and sorts them by block, for the words whose `input_row` is not -1."""

    def __init__(self, plan: ClassPlan, ids: IdStore, input_row: Int32s, team: ThreadTeam) -> None:
        self._plan, self._input_row, self._team = plan, input_row, team
        self._row_class = plan.input_class[input_row >= 0].astype(np.uint8)
        self._samplers = [Sampler(plan.corpus, ids, plan.sampling) for _ in range(team.size)]
        self._pairs = np.empty(0, np.int64)

    def draw(self, now: RoundPlan, assigned: Assignment, output_row: Int32s) -> tuple[PairBlocks, int]:
        """Return the blocks, which the next call overwrites, and the tokens read. Pairs keep job order."""
        team, classes = self._team, self._plan.classes
        layout = Layout(self._input_row, output_row, assigned.output_class)
        batches = np.array_split(now.job_starts, -(-len(now.job_starts) // _JOBS_IN_BATCH))
        parts = [self._by_output_class(jobs, now.window_key, layout, len(batches) == 1) for jobs in batches]
        numbers, class_starts = parts[0][0], np.sum([edges for _, edges, _ in parts], axis=0)
        if len(parts) > 1:
            numbers = np.empty(class_starts[-1], np.int64)

            def join(q: int) -> None:
                pieces = [pairs[edges[q] : edges[q + 1]] for pairs, edges, _ in parts]
                np.concatenate(pieces, out=numbers[class_starts[q] : class_starts[q + 1]])

            team.map(join, range(classes))

        starts = np.empty((classes, classes + 1), np.int64)
        starts[:, 0], starts[:, -1] = class_starts[:-1], class_starts[1:]
        if classes > 1:
            largest = np.diff(class_starts).max()

            def sort(part: slice) -> None:
                scratch = np.empty(largest, np.int64), np.empty(largest, np.uint8)
                sort_by_input_class(numbers, self._row_class, starts[part], *scratch)

            team.split(sort, classes)
        pairs, noise = numbers.view(np.int32).reshape(-1, 2), (assigned.tables, assigned.noise_weights)
        blocks = PairBlocks(pairs, starts, *noise, now.rates, now.noise_key, self._plan.corpus.loss_mask)
        return blocks, sum(tokens for _, _, tokens in parts)

    def _by_output_class(
        self, job_starts: Int64s, key: int, layout: Layout, reuses: bool
    ) -> tuple[Int64s, Int64s, int]:
        """Return some jobs' pairs sorted by output class, each class's offset, and the tokens read."""
        team = self._team
        jobs = np.array_split(job_starts, team.size)
        sizes = np.zeros((team.size, self._plan.classes), np.int64)

        def sample(thread: int) -> tuple[Selection, int]:
            kept, tokens = self._samplers[thread].sample(jobs[thread], key)
            selection = Selection(kept, *np.empty((2, len(kept) + TAGGED), np.int32))
            count_pairs(selection, layout, sizes[thread])
            return selection, tokens

        selections, tokens = zip(*team.each(sample), strict=True)
        class_starts, cursors = sort_cursors(sizes)
        if not reuses or len(self._pairs) < class_starts[-1]:
            self._pairs = np.empty(class_starts[-1] * 9 // 8, np.int64)  # untouched pages cost nothing
        team.each(lambda thread: place_pairs(selections[thread], layout, cursors[thread], self._pairs))
        return self._pairs, class_starts, sum(tokens)


def train_pair_blocks(
    model: Model, blocks: PairBlocks, chosen: Int64s, works: list[Workspace], team: ThreadTeam
) -> Totals:
    classes = len(blocks.tables)
    losses = np.zeros((classes**2, 2))
    team.work_through(
        classes, chosen, lambda at, board, own: train_blocks(board, own, model, blocks, works[at], losses)
    )
    return Totals(0, losses[:, 0].sum(), losses[:, 1].sum())


class SkipGramTrainer(CorpusTrainer):
    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam) -> None:
        if plan.options.round_pairs:  # eight bytes each, held twice while batches are joined
            require_memory(int(4 * plan.epoch_pairs / plan.rounds), "a round's pairs", "lower --round-pairs")
        self._classes = classes = plan_classes(plan)
        self._rows = np.arange(len(classes.words.ranked), dtype=np.int32)
        super().__init__(corpus, plan, team, classes.copied)
        self._drawer = PairDrawer(classes, corpus.store, self._rows, team)
        self._works = [new_workspace(plan.options.negative) for _ in range(team.size)]
        log.info(f"word classes: {classes.classes:,}")

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        classes, team = self._classes.classes, self._team
        now = self._plan.round(epoch, number, classes)
        blocks, tokens = self._drawer.draw(now, self._classes.assign(now.class_key, team), self._rows)
        totals = train_pair_blocks(self._model, blocks, np.arange(classes**2), self._works, team)
        advance(tokens)
        return totals + Totals(tokens)
