"""Checkpoints: a safetensors file of weights, whose metadata says where training stands and on what."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wordvec_cli.core.arrays import AnyArray
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.formats.tensors import checksum, container_kind, open_container, require, write_container
from wordvec_cli.streams import PathLike, input_name

KIND = "checkpoint"
FORMAT_VERSION = 2  # version 1 had GloVe's AdaGrad sums by coordinate


@dataclass(frozen=True)
class Checkpoint:
    """Where a training stands: it goes on with round `round` of `rounds` in `epoch`, counted from 0."""

    trainer: str
    options: dict[str, Any]
    vocabulary_digest: str
    data_digest: str
    epoch: int
    round: int
    rounds: int


def write_checkpoint(path: PathLike, checkpoint: Checkpoint, weights: Mapping[str, AnyArray]) -> None:
    state = json.dumps(dataclasses.asdict(checkpoint), sort_keys=True)
    write_container(path, KIND, FORMAT_VERSION, weights, state=state, crc32=checksum(state, weights))


def check_is_checkpoint(path: PathLike) -> None:
    if container_kind(path) != KIND:
        raise WordvecError(f"{input_name(path)}: not a checkpoint; give --checkpoint another name")


def read_checkpoint(path: PathLike) -> tuple[Checkpoint, dict[str, AnyArray]]:
    check_is_checkpoint(path)
    with open_container(path, KIND, FORMAT_VERSION) as (weights, metadata):
        state, is_whole = metadata.get("state", ""), all(array.ndim == 2 for array in weights.values())
        if not is_whole or metadata.get("crc32") != checksum(state, weights):
            raise WordvecError(f"{input_name(path)}: a damaged checkpoint; delete it to train from the start")
        checkpoint = Checkpoint(**json.loads(state))
        numbers = (checkpoint.epoch, checkpoint.round, checkpoint.rounds)
        require(isinstance(checkpoint.options, dict) and all(type(n) is int and n >= 0 for n in numbers))
    return checkpoint, weights
