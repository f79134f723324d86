"""Skip-gram's tiles. Each station reads all of a round's ids, and keeps the pairs of its own input words.

That is 4 bytes a token for each station; shipping the pairs would take about ten times as much.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvec_cli.backends.base import Tally
from wordvec_cli.backends.dask.rows import Rows, places_of
from wordvec_cli.backends.dask.tasks import Seat
from wordvec_cli.backends.dask.tiles import Tile
from wordvec_cli.backends.plans.classes import ClassPlan, Deal
from wordvec_cli.backends.threads.crew import Crew
from wordvec_cli.backends.threads.sampling import Sampler
from wordvec_cli.core.arrays import Doubles, Int32s, Int64s
from wordvec_cli.kernels.draws import OWN
from wordvec_cli.kernels.groups import count_own_pairs, place_own_pairs, select_inputs
from wordvec_cli.kernels.negative import new_workspace, train_blocks
from wordvec_cli.text.token_ids import IdStore


@dataclass(frozen=True)
class Brief:
    """The client makes NumPy's draws, which another NumPy version on a worker might not repeat."""

    job_starts: Int64s
    rates: Doubles
    window_key: int
    deal_key: int
    noise_key: int


class Drawn(NamedTuple):
    """Pairs and noise tables name a word by its row within its group."""

    brief: Brief
    pairs: Int32s
    starts: Int64s
    tables: Int32s
    noise_weights: Doubles
    tokens: int


class SkipGram:
    def __init__(self, plan: ClassPlan, ids: IdStore) -> None:
        self.classes, self.input_class = plan.classes, plan.input_class
        self._plan, self._ids = plan, ids

    def brief(self, epoch: int, number: int) -> Brief:
        corpus = self._plan.corpus
        keys = corpus.window_key(epoch), self._plan.deal_key(epoch, number), corpus.noise_key(epoch, number)
        return Brief(corpus.job_starts(epoch, number), corpus.rates(epoch, number, self.classes), *keys)

    def _deal(self, brief: Brief) -> Deal:
        deal = self._plan.empty_deal()
        self._plan.fill_deal(deal, brief.deal_key, range(self.classes))
        return deal

    def output_class(self, brief: Brief) -> Int32s:
        return self._deal(brief).output_class

    def draw(self, seat: Seat, brief: Brief, tile: Tile) -> tuple[Int32s, Drawn]:
        deal, size = self._deal(brief), len(self.input_class)
        input_row = places_of(tile.members(self.input_class, tile.input_group), size)
        output_row = np.empty(size, np.int32)
        for group in range(tile.groups):
            members = tile.members(deal.output_class, group)
            output_row[members] = np.arange(len(members))
        deal.tables[:, :, OWN:] = output_row[deal.tables[:, :, OWN:]]
        input_block = self.input_class * np.int32(self.classes)
        shares = np.array_split(brief.job_starts, seat.threads)
        sizes = np.zeros((seat.threads, self.classes**2), np.int64)

        def sample(member: int) -> tuple[tuple[Int32s, Int32s, Int32s], int]:
            kept, tokens = Sampler(self._plan.corpus, self._ids).sample(shares[member], brief.window_key)
            before, own = np.empty(len(kept) + 1, np.int32), np.empty((len(kept), 2), np.int32)
            select_inputs(kept, input_row, input_block, before, own)
            count_own_pairs(kept, before, own, deal.output_class, sizes[member])
            return (kept, before, own), tokens

        with Crew(seat.threads) as crew:
            sampled, tokens = zip(*crew.each(sample), strict=True)
            starts = np.concatenate([[0], sizes.sum(axis=0).cumsum()])
            pairs, cursors = np.empty((starts[-1], 2), np.int32), starts[:-1] + sizes.cumsum(axis=0) - sizes

            def place(member: int) -> None:
                kept, before, own = sampled[member]
                place_own_pairs(kept, before, own, deal.output_class, output_row, cursors[member], pairs)

            crew.each(place)
        return deal.output_class, Drawn(brief, pairs, starts, deal.tables, deal.noise_weights, sum(tokens))

    def train(self, seat: Seat, drawn: Drawn, tile: Tile, inputs: Rows, outputs: Rows) -> Tally:
        corpus = self._plan.corpus
        work = (inputs.values, outputs.values, drawn.pairs, drawn.starts, drawn.tables, drawn.noise_weights)
        pace = (drawn.brief.rates, drawn.brief.noise_key, corpus.loss_mask)
        losses = np.zeros((self.classes**2, 2))
        with Crew(min(seat.threads, tile.width)) as crew:
            workspaces = [new_workspace(corpus.options.negative) for _ in range(crew.size)]
            crew.work_through(
                self.classes,
                tile.blocks(),
                lambda board, home, member: train_blocks(
                    board, home, *work, *pace, losses, workspaces[member]
                ),
            )
        loss, samples = losses.sum(axis=0)
        is_first = tile.input_group == tile.turn == 0  # every station has read the same tokens
        return Tally(drawn.tokens * is_first, float(loss), int(samples))
