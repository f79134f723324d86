"""The client's side of training: it submits rounds, and keeps snapshots to fall back on.

Dask replaces what a dead worker held by repeating the tasks that led to it. Every so often the partitions
are saved to the shared folder and loaded again, so that those tasks reach back no further than that.
"""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wordvec_cli.backends.dask import superblocks
from wordvec_cli.backends.dask.cluster import Cluster, Future
from wordvec_cli.backends.dask.files import remove
from wordvec_cli.backends.dask.superblocks import Method, RowShard, Saved, Superblock, map_rows, save_rows
from wordvec_cli.core.messages import Advance, log
from wordvec_cli.schedule.team import power_of_two_within
from wordvec_cli.train.protocol import Parameters, Totals, Trainer, TrainingData, Weights

SNAPSHOT_SECONDS = 30.0
_SNAPSHOT_SHARE = 0.05  # of the time, at most: a large model is saved less often


@dataclass(frozen=True)
class _Round:
    """A submitted round's results. Each list has an entry for each group."""

    partitions: list[Future]
    moves: dict[tuple[int, int], Future]  # output rows for the next round, by sender and receiver
    totals: list[Future]


class ClusterTrainer(Trainer):
    def __init__(
        self, cluster: Cluster, folder: str, method: Method, start: Parameters, data: TrainingData
    ) -> None:
        super().__init__(data, start)
        self._cluster, self._folder, self._last_step = cluster, folder, method.epochs * data.rounds - 1
        self._method, self._shared_method = method, cluster.share(method)
        self._workers: list[str] = []
        self._owners: list[str] = []  # each group's worker
        self._done: _Round | None = None  # while it is None, the client's model is up to date
        self._ahead: _Round | None = None
        self._snapshot: list[Saved] = []
        self._snapshot_due = 0.0
        self._fetched: _Round | None = None

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        """Train the next round in order, and submit the one after it meanwhile, so workers never wait."""
        step, workers = epoch * self.rounds + number, self._cluster.workers()
        is_edited = self._done is None  # so the next round may start from edited rows too
        current = self._ahead or self._submit_round(step, self._start_from_snapshot(step, workers))
        self._done = self._fetched = self._ahead = None
        goes_on = step < self._last_step and workers == self._workers and not is_edited
        if goes_on and time.monotonic() < self._snapshot_due:
            self._ahead = self._submit_round(step + 1, current)
        totals = sum(self._cluster.results(current.totals), Totals())
        self._done = current
        advance(totals.units)
        return totals

    def _submit(self, group: int, task: Callable[..., object], *arguments: object) -> Future:
        return self._cluster.submit(self._owners[group], task, *arguments)

    def _superblock(self, group: int, turn: int = 0) -> Superblock:
        return Superblock(self._method.classes, len(self._owners), group, turn)

    def _round_plan(self, step: int) -> object:
        return self._method.round_plan(*divmod(step, self.rounds))

    def _start_from_snapshot(self, step: int, workers: list[str]) -> _Round:
        """Save the model, and load it again, divided among the present workers."""
        started, old = time.monotonic(), self._snapshot
        self._snapshot = self._save()
        remove([path for saved in old for path in saved])
        now = time.monotonic()
        self._snapshot_due = now + max(SNAPSHOT_SECONDS, (now - started) / _SNAPSHOT_SHARE)
        if workers != self._workers:
            classes = self._method.classes
            self._workers, self._owners = workers, workers[: min(classes, power_of_two_within(len(workers)))]
            log.info(f"using {len(self._owners):,} of {len(workers):,} workers; word classes: {classes:,}")
        loading = superblocks.load_partition, self._shared_method, self._round_plan(step), self._snapshot
        groups = range(len(self._owners))
        return _Round([self._submit(one, *loading, self._superblock(one)) for one in groups], {}, [])

    def _submit_round(self, step: int, before: _Round) -> _Round:
        method, groups = self._shared_method, range(len(self._owners))
        partitions, moves = before.partitions, before.moves
        plans = [self._round_plan(step), self._round_plan(step + 1)]

        def draw(group: int) -> Future:
            """Submit a group's drawing, to run while its rows travel to the other groups."""
            ready = [partitions[group], *(moves[group, other] for other in groups if (group, other) in moves)]
            return self._submit(group, superblocks.draw_round, method, plans, self._superblock(group), ready)

        def train(group: int, turn: int) -> Future:
            arrivals = [moves[other, group] for other in groups if (other, group) in moves]
            work = method, works[group], self._superblock(group, turn)
            return self._submit(group, superblocks.train_superblock, *work, partitions[group], arrivals)

        works = [draw(group) for group in groups]
        for turn in groups:
            if turn:
                leaving = [self._submit(one, getattr, partitions[one], "outputs") for one in groups]
                moves = {(one, one ^ turn ^ (turn - 1)): leaving[one] for one in groups}
            partitions = [train(group, turn) for group in groups]
        moves = {}
        for one, other in itertools.permutations(groups, 2):
            sending = works[one], partitions[one], self._superblock(other)
            moves[one, other] = self._submit(one, superblocks.reassign_rows, *sending)
        totals = [self._submit(one, getattr, partitions[one], "totals") for one in groups]
        return _Round(partitions, moves, totals)

    def _save(self) -> list[Saved]:
        if self._done is None:
            words = np.arange(len(self._method.input_class), dtype=np.int32)
            inputs, outputs = (RowShard(words, matrix) for matrix in self.parameters.matrices)
            return [(save_rows(inputs, self._folder), save_rows(outputs, self._folder))]
        held = enumerate(self._done.partitions)
        saving = [self._submit(group, superblocks.save_partition, one, self._folder) for group, one in held]
        return list(self._cluster.results(saving))

    def weights(self) -> Weights:
        if self._done is not self._fetched:
            for saved in self._save():
                for matrix, path in zip(self.parameters.matrices, saved, strict=True):
                    words, values = map_rows(path)
                    matrix[words] = values
                del words, values  # Windows cannot delete a file that is mapped
                remove(saved)
            self._fetched = self._done
        return super().weights()

    def restore(self, weights: Weights) -> None:
        super().restore(weights)
        self._done = self._fetched = self._ahead = None
