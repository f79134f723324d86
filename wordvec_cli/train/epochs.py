"""The one epoch loop, for every trainer on every backend: progress, loss, divergence and checkpoints."""

import dataclasses
import hashlib
import math
import os
import time
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Flags, Floats
from wordvec_cli.core.messages import OptionError, WordvecError, log, progress
from wordvec_cli.core.options.base import flag_of
from wordvec_cli.core.options.training import CheckpointOptions, GloveOptions, ModelOptions, SgnsOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.checkpoint import Checkpoint, check_is_checkpoint, read_checkpoint, write_checkpoint
from wordvec_cli.streams import check_output, is_replaceable
from wordvec_cli.train.glove.plan import with_row_sums
from wordvec_cli.train.protocol import COPIES, Totals, Trainer, Weights

_REMEDY = "repeat the original command, or leave out --resume to start afresh"

# CBOW's running sums move the rows that they pass over by up to this share of the largest move.
_ROUNDING = 1e-6


class Checkpointer:
    """Saves and resumes one run. It checks the options, `more` included, before any data is read."""

    def __init__(self, command: str, model: ModelOptions, options: CheckpointOptions, **more: object) -> None:
        self._path, self._interval = options.checkpoint, options.checkpoint_every
        self._command, self._options = command, more | model.shaping_weights()
        self._saved_at = time.monotonic()
        self._found = None
        if self._path is None:
            return
        if not is_replaceable(self._path) and not os.path.isdir(self._path):
            raise OptionError(f"--checkpoint must name a file, not a pipe or a device: {self._path}")
        check_output(self._path)
        if not os.path.exists(self._path) or not os.path.getsize(self._path):  # as mktemp leaves it
            if options.resume:
                log.info(f"{self._path}: no checkpoint yet, so training starts from the beginning")
        elif options.resume:
            self._found = read_checkpoint(self._path)
            self._check_options(self._found[0])
        else:
            check_is_checkpoint(self._path)  # it will be overwritten

    def _check_options(self, found: Checkpoint) -> None:
        if found.trainer != self._command:
            raise WordvecError(
                f"{self._path}: a checkpoint of {found.trainer}, not {self._command}; {_REMEDY}"
            )
        for name, value in self._options.items():
            if found.options.get(name) != value:
                flag = flag_of(name)
                was, now = ("unset" if one is None else one for one in (found.options.get(name), value))
                raise WordvecError(f"{self._path}: made with {flag} {was}, not {now}; {_REMEDY}")

    def _describe(self, trainer: Trainer, epoch: int, number: int) -> Checkpoint:
        vocabulary = hashlib.sha256(trainer.vocabulary.digest.encode() + trainer.vocabulary.counts.tobytes())
        digests = (vocabulary.hexdigest(), trainer.data.digest())
        return Checkpoint(self._command, self._options, *digests, epoch, number, trainer.rounds)

    def resume(self, trainer: Trainer) -> tuple[int, int]:
        """Load the checkpoint, if there is one. Return the epoch and the round to go on with."""
        if self._found is None:
            return 0, 0
        (found, weights), self._found = self._found, None
        weights = with_row_sums(weights)
        if 0 <= found.round < found.rounds:  # another release may have cut an epoch into other rounds
            number = found.round * trainer.rounds // found.rounds
            found = dataclasses.replace(found, round=number, rounds=trainer.rounds)
        expected = self._describe(trainer, found.epoch, found.round)
        if found.vocabulary_digest != expected.vocabulary_digest:
            raise WordvecError(f"{self._path}: made from other data or another vocabulary; {_REMEDY}")
        shapes = [
            {name: array.shape for name, array in one.items() if not name.endswith(COPIES)}
            for one in (weights, trainer.weights())
        ]
        if dataclasses.replace(found, options=self._options) != expected or shapes[0] != shapes[1]:
            raise WordvecError(f"{self._path}: made from other data; {_REMEDY}")
        trainer.restore(weights)
        log.info(f"{self._path}: resuming after {found.epoch + found.round / found.rounds:.3g} epochs")
        return found.epoch, found.round

    def is_due(self, epoch_ended: bool) -> bool:
        return self._path is not None and (epoch_ended or time.monotonic() - self._saved_at >= self._interval)

    def save(self, trainer: Trainer, epoch: int, number: int) -> None:
        if self._path is not None:
            write_checkpoint(self._path, self._describe(trainer, epoch, number), trainer.weights())
            self._saved_at = time.monotonic()


class Trained(NamedTuple):
    """What is left of a trainer once its buffers are freed."""

    vocabulary: Vocabulary
    units: int  # tokens or cells in an epoch
    weights: Weights
    moved: Flags  # for each input row: whether training changed it


def train(
    trainer: Trainer,
    options: SgnsOptions | GloveOptions,
    checkpoints: Checkpointer | None = None,
    remedy: str | None = None,
) -> Trained:
    """Run all the epochs. `remedy` replaces the advice in messages, which names training flags."""
    unit = "cells" if isinstance(options, GloveOptions) else "tokens"
    log.info(f"training on {trainer.units:,} {unit} of {len(trainer.vocabulary):,} words")
    checkpoints = checkpoints or Checkpointer("", options, CheckpointOptions())
    epochs, lower_rate = options.epochs, remedy or f"lower --lr from {options.lr:g}"
    # In word2vec, noise moves the output rows even of words that never occur.
    watched = ("inputs", "outputs") if isinstance(options, GloveOptions) else ("inputs",)
    start = _first_columns(trainer.weights(), watched)
    first_epoch, first_round = checkpoints.resume(trainer)
    left = trainer.units * ((epochs - first_epoch) * trainer.rounds - first_round) // trainer.rounds
    measured, highest_loss = 0, trainer.data.loss_tolerance * trainer.data.untrained_loss
    with progress("training", left, unit) as advance:
        for epoch in range(first_epoch, epochs):
            totals, started = Totals(), time.perf_counter()
            for number in range(first_round if epoch == first_epoch else 0, trainer.rounds):
                totals += trainer.train_round(epoch, number, advance)
                next_epoch, next_round = divmod(epoch * trainer.rounds + number + 1, trainer.rounds)
                is_last = next_epoch == epochs
                # A falling rate may yet mend a bad epoch, so training goes on, but nothing of it is kept.
                is_worse = totals.loss > highest_loss * totals.samples
                saving = checkpoints.is_due(epoch_ended=next_round == 0) and not is_worse
                # Bad weights soon show in the loss, so the weights are checked only before they are kept.
                if not math.isfinite(totals.loss) or ((saving or is_last) and not trainer.is_finite()):
                    raise _divergence(epoch, lower_rate, "the loss or a weight is not finite")
                if is_worse and is_last:
                    losses = f"{totals.loss / totals.samples:.4g}, up from {trainer.data.untrained_loss:.4g}"
                    raise _divergence(epoch, lower_rate, f"the loss is {losses} before training")
                if saving:
                    checkpoints.save(trainer, next_epoch, next_round)
            measured += totals.samples
            _report(f"{epoch + 1}/{epochs}", totals, time.perf_counter() - started, unit)
    if left and not measured:
        advice = remedy or "try --sample 0"
        log.warning(f"subsampling left next to no pairs, so the vectors are untrained; {advice}")
    weights = trainer.weights()
    distances = np.abs(_first_columns(weights, watched) - start).max(axis=1)
    return Trained(trainer.vocabulary, trainer.units, weights, distances > _ROUNDING * distances.max())


def _first_columns(weights: Weights, names: tuple[str, ...]) -> Floats:
    """Copy enough of each row to tell later whether it has moved."""
    return np.hstack([weights[name][:, :4] for name in names])


def _divergence(epoch: int, remedy: str, sign: str) -> WordvecError:
    return WordvecError(f"training diverged in epoch {epoch + 1}: {sign}; {remedy}")


def _report(epoch: str, totals: Totals, seconds: float, unit: str) -> None:
    loss = f"loss {totals.loss / totals.samples:.4f}" if totals.samples else "no loss measured"
    speed = totals.units / max(seconds, 1e-9)
    pace = f"{speed / 1e6:.2f}M" if speed >= 1e6 else f"{speed:,.0f}"
    log.info(f"epoch {epoch}: {loss}, {totals.units:,} {unit} in {seconds:.2f} s ({pace} {unit}/s)")
