"""Saves checkpoints, and resumes from one only if it comes from the same data and options."""

import dataclasses
import hashlib
import os
import time

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.training import CheckpointOptions, ModelOptions
from wordvec_cli.core.report import log
from wordvec_cli.formats.checkpoint import Checkpoint, check_is_checkpoint, read_checkpoint, write_checkpoint
from wordvec_cli.streams import check_output, is_replaceable
from wordvec_cli.train.glove.plan import with_row_sums
from wordvec_cli.train.protocol import COPIES, Trainer

_REMEDY = "repeat the original command, or leave out --resume to start afresh"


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
                flag = "--" + name.replace("_", "-")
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
