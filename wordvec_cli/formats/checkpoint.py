"""Checkpoints: a safetensors file of weights, whose metadata says where training stands and on what."""

import dataclasses
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import AnyArray
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.formats.tensors import container_kind, damaged, read_container, write_container
from wordvec_cli.streams import PathLike, input_name, open_output

KIND = "checkpoint"
FORMAT_VERSION = 1

_ROWS_AT_ONCE = 1 << 10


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


def _checksum(state: str, weights: Mapping[str, AnyArray]) -> str:
    checksum = zlib.crc32(state.encode())
    for _, array in sorted(weights.items()):
        for start in range(0, len(array), _ROWS_AT_ONCE):
            checksum = zlib.crc32(np.ascontiguousarray(array[start : start + _ROWS_AT_ONCE]).data, checksum)
    return f"{checksum:08x}"


def write_checkpoint(path: PathLike, checkpoint: Checkpoint, weights: Mapping[str, AnyArray]) -> None:
    state = json.dumps(dataclasses.asdict(checkpoint), sort_keys=True)
    with open_output(path, binary=True) as stream:
        write_container(stream, KIND, FORMAT_VERSION, weights, state=state, crc32=_checksum(state, weights))


def check_is_checkpoint(path: PathLike) -> None:
    if container_kind(path) != KIND:
        raise WordvecError(f"{input_name(path)}: not a checkpoint; give --checkpoint another name")


def read_checkpoint(path: PathLike) -> tuple[Checkpoint, dict[str, AnyArray]]:
    check_is_checkpoint(path)
    weights, metadata = read_container(path, KIND, FORMAT_VERSION)
    label, state = input_name(path), metadata.get("state", "")
    is_whole = all(array.ndim == 2 for array in weights.values())
    if not is_whole or metadata.get("crc32") != _checksum(state, weights):
        raise WordvecError(f"{label}: a damaged checkpoint; delete it to train from the start")
    try:
        checkpoint = Checkpoint(**json.loads(state))
    except (TypeError, ValueError, RecursionError):
        raise damaged(label) from None
    numbers = (checkpoint.epoch, checkpoint.round, checkpoint.rounds)
    if not (isinstance(checkpoint.options, dict) and all(type(n) is int and n >= 0 for n in numbers)):
        raise damaged(label)
    return checkpoint, weights
