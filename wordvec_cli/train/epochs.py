"""The one epoch loop: progress, loss, divergence and checkpoints, for every trainer on every backend."""

import math
import time
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Flags, Floats
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.training import CheckpointOptions, GloveOptions, SgnsOptions
from wordvec_cli.core.report import log, progress
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.train.checkpoints import Checkpointer
from wordvec_cli.train.protocol import Totals, Trainer, Weights

# CBOW's running sums move the rows that they pass over by up to this share of the largest move.
_ROUNDING = 1e-6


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
                    losses = f"{totals.loss / totals.samples:.4g}, and {trainer.data.untrained_loss:.4g}"
                    raise _divergence(epoch, lower_rate, f"the loss is {losses} untrained")
                if saving:
                    checkpoints.save(trainer, next_epoch, next_round)
            measured += totals.samples
            _report(epoch, epochs, totals, time.perf_counter() - started, unit)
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


def _report(epoch: int, epochs: int, totals: Totals, seconds: float, unit: str) -> None:
    loss = f"loss {totals.loss / totals.samples:.4f}" if totals.samples else "no loss measured"
    speed = totals.units / max(seconds, 1e-9)
    pace = f"{speed / 1e6:.2f}M" if speed >= 1e6 else f"{speed:,.0f}"
    log.info(
        f"epoch {epoch + 1}/{epochs}: {loss}, {totals.units:,} {unit} in {seconds:.2f} s ({pace} {unit}/s)"
    )
