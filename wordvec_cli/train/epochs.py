"""The one epoch loop: progress, loss, divergence and checkpoints, for every trainer on every backend."""

import math
import time

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log, progress
from wordvec_cli.train.checkpoints import Checkpointer
from wordvec_cli.train.protocol import Totals, Trainer


def run_epochs(trainer: Trainer, epochs: int, rate: float, unit: str, checkpoints: Checkpointer) -> None:
    """Train to the end. `rate` and `unit` ("tokens" or "cells") serve only the messages."""
    first_epoch, first_round = checkpoints.resume(trainer)
    left = trainer.units * ((epochs - first_epoch) * trainer.rounds - first_round) // trainer.rounds
    measured = 0
    with progress("training", left, unit) as advance:
        for epoch in range(first_epoch, epochs):
            totals, started = Totals(), time.perf_counter()
            for number in range(first_round if epoch == first_epoch else 0, trainer.rounds):
                totals += trainer.train_round(epoch, number, advance)
                next_epoch, next_round = divmod(epoch * trainer.rounds + number + 1, trainer.rounds)
                is_last = next_epoch == epochs
                # A falling rate may yet mend a bad epoch, so training goes on, but nothing of it is kept.
                is_worse = (
                    totals.loss > trainer.data.loss_tolerance * trainer.data.untrained_loss * totals.samples
                )
                saving = checkpoints.is_due(epoch_ended=next_round == 0) and not is_worse
                # Bad weights soon show in the loss, so they need a look of their own only before being kept.
                if not math.isfinite(totals.loss) or ((saving or is_last) and not trainer.is_finite()):
                    raise _divergence(epoch, rate, "the loss or a weight is not finite")
                if is_worse and is_last:
                    losses = f"{totals.loss / totals.samples:.4g}, and {trainer.data.untrained_loss:.4g}"
                    raise _divergence(epoch, rate, f"the loss is {losses} untrained")
                if saving:
                    checkpoints.save(trainer, next_epoch, next_round)
            measured += totals.samples
            _report(epoch, epochs, totals, time.perf_counter() - started, unit)
    if left and not measured:
        log.warning("subsampling left next to no pairs, so the vectors are untrained; try --sample 0")


def _divergence(epoch: int, rate: float, sign: str) -> WordvecError:
    return WordvecError(f"training diverged in epoch {epoch + 1}: {sign}; lower --lr from {rate:g}")


def _report(epoch: int, epochs: int, totals: Totals, seconds: float, unit: str) -> None:
    loss = f"loss {totals.loss / totals.samples:.4f}" if totals.samples else "no loss measured"
    speed = totals.units / max(seconds, 1e-9)
    pace = f"{speed / 1e6:.2f}M" if speed >= 1e6 else f"{speed:,.0f}"
    log.info(
        f"epoch {epoch + 1}/{epochs}: {loss}, {totals.units:,} {unit} in {seconds:.2f} s ({pace} {unit}/s)"
    )
