import numpy as np
import pytest
from numba import njit

from wordvec_cli.kernels.train.board import BLOCKED, FINISHED, claim, new_board, release, split_classes
from wordvec_cli.schedule.blocks import block_order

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
