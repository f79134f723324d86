"""Loads, sums and updates of a row by the lanes of one warp. Every CUDA block is one warp.

A row is spread over the lanes: each holds every WARP-th column, as its *part*, in a local array that
the compiler keeps in registers. A lane only ever touches its own columns, so nothing here needs a fence.
"""

import numpy as np

from wordvec_cli.kernels.cuda.jit import SIMULATED, DeviceArray, cuda, device

# The simulator has no shuffles, so its warps have one lane.
WARP = 1 if SIMULATED else 32
ZERO, ONE = np.float32(0), np.float32(1)

_ALL_LANES = 0xFFFFFFFF


def part_length(columns: int) -> int:
    return -(-columns // WARP)


@device
def own_column(place: int) -> int:
    """The column at `place` in this lane's part. The mask lets the compiler drop most range checks."""
    column: int = (cuda.threadIdx.x & (WARP - 1)) + WARP * place
    return column


@device
def load_part(row: DeviceArray, columns: int, part: DeviceArray) -> None:
    """Load this lane's part of a row, bypassing the L1 cache, which would hide other warps' updates."""
    for place in range(len(part)):
        column = own_column(place)
        if column >= columns:
            part[place] = ZERO
        else:
            part[place] = row[column] if SIMULATED else cuda.ldcg(row, column)


@device
def add_part(row: DeviceArray, columns: int, part: DeviceArray, scale: np.float32) -> None:
    """Add `scale * part` to a row atomically, so that warps lose none of each other's changes."""
    for place in range(len(part)):
        if own_column(place) < columns:
            cuda.atomic.add(row, own_column(place), scale * part[place])


@device
def dot_parts(one: DeviceArray, other: DeviceArray) -> np.float32:
    total = ZERO
    for place in range(len(one)):
        total += one[place] * other[place]
    return total


@device
def sum_over_lanes(values: DeviceArray) -> None:
    """Replace each value by its sum over the lanes. All lanes must come here together."""
    for distance in range(5):
        if 1 << distance < WARP:
            for at in range(len(values)):
                values[at] += cuda.shfl_xor_sync(_ALL_LANES, values[at], 1 << distance)
