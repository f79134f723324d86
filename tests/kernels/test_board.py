import numpy as np
import pytest
from numba import njit

from wordvec_cli.backends.plans.blocks import block_order
from wordvec_cli.kernels.board import BLOCKED, FINISHED, claim, new_board, release, share_out

take = njit(lambda board, home, last: claim(board, home, last))
give_back = njit(lambda board, block: release(board, block))

CLASSES = 8


@pytest.mark.parametrize("threads", [1, 2, 3, 20])
@pytest.mark.parametrize("part", [slice(None), slice(5, 30), slice(63, 64)])
def test_each_class_meets_its_blocks_once_alone_and_by_rising_phase(threads, part):
    blocks = block_order(CLASSES)[part]
    board, rng = new_board(CLASSES, blocks), np.random.default_rng(threads)
    homes = share_out(CLASSES, blocks, threads)
    held, done = {}, []
    while len(done) < len(blocks):
        home = homes[rng.integers(len(homes))]
        if home in held:
            done.append(held.pop(home))
            give_back(board, done[-1])
        elif (block := take(board, home, home[0])[0]) >= 0:
            assert not any(
                block // CLASSES == b // CLASSES or block % CLASSES == b % CLASSES for b in held.values()
            )
            held[home] = block
        else:
            assert held, "stuck with nothing running"

    assert sorted(done) == sorted(blocks)
    inputs, outputs = np.divmod(done, CLASSES)
    for side in (inputs, outputs):
        for chosen in range(CLASSES):
            assert (np.diff((inputs ^ outputs)[side == chosen]) == 1).all()
    assert take(board, homes[0], homes[0][0])[0] == FINISHED


def test_a_thread_starts_at_home_and_helps_elsewhere_when_home_is_taken():
    board = new_board(2, np.arange(4))
    assert [take(board, (1, 2), 1)[0] for _ in range(3)] == [3, 0, BLOCKED]
