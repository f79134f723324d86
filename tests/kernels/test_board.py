from functools import partial

import numpy as np
import pytest
from numba import njit

from wordvec_cli.kernels.simd.primitives import keep_rolled
from wordvec_cli.kernels.train.board import BLOCKED, FINISHED, claim, new_board, release, split_classes
from wordvec_cli.schedule.team import ThreadTeam, block_order

take = njit(lambda board, own, last: claim(board, own, last))
give_back = njit(lambda board, block: release(board, block))

CLASSES = 8


@pytest.mark.parametrize("threads", [1, 2, 3, 20])
@pytest.mark.parametrize("part", [slice(None), slice(5, 30), slice(63, 64)])
def test_each_class_meets_its_blocks_once_alone_and_by_rising_phase(threads, part):
    blocks = block_order(CLASSES)[part]
    board, rng = new_board(CLASSES, blocks), np.random.default_rng(threads)
    ranges = split_classes(CLASSES, blocks, threads)
    held, done = {}, []
    while len(done) < len(blocks):
        own = ranges[rng.integers(len(ranges))]
        if own in held:
            done.append(held.pop(own))
            give_back(board, done[-1])
        elif (block := take(board, own, own[0])[0]) >= 0:
            assert not any(
                block // CLASSES == b // CLASSES or block % CLASSES == b % CLASSES for b in held.values()
            )
            held[own] = block
        else:
            assert held, "stuck with nothing running"

    assert sorted(done) == sorted(blocks)
    inputs, outputs = np.divmod(done, CLASSES)
    for side in (inputs, outputs):
        for chosen in range(CLASSES):
            assert (np.diff((inputs ^ outputs)[side == chosen]) == 1).all()
    assert take(board, ranges[0], ranges[0][0])[0] == FINISHED


def test_a_thread_starts_on_its_own_classes_and_helps_elsewhere_when_they_are_taken():
    board = new_board(2, np.arange(4))
    assert [take(board, (1, 2), 1)[0] for _ in range(3)] == [3, 0, BLOCKED]


@njit(nogil=True)
def stamp_blocks(thread, board, own, met, faults):
    """Count each class's blocks slowly and with no lock, so that two threads in one class would show."""
    classes, last = met.shape[1], own[0]
    while True:
        block, last = claim(board, own, last)
        if block < 0:
            return block
        input_class, output_class = divmod(block, classes)
        seen = met[0, input_class], met[1, output_class]
        faults[thread] += seen[0] != input_class ^ output_class or seen[1] != seen[0]
        for _ in range(block * 7919 % 300):
            keep_rolled()
        met[0, input_class], met[1, output_class] = seen[0] + 1, seen[1] + 1
        release(board, block)


@pytest.mark.parametrize(("threads", "classes"), [(2, 2), (2, 64), (7, 64)])
def test_racing_threads_never_share_a_class_or_skip_a_block(threads, classes):
    with ThreadTeam(threads) as team:
        for _ in range(100):
            met, faults = np.zeros((2, classes), np.int64), np.zeros(threads, np.int64)
            team.work_through(classes, np.arange(classes**2), partial(stamp_blocks, met=met, faults=faults))
            assert not faults.any()
            assert (met == classes).all()
