import pytest

from tests.fairness.samples import PAIRS, SMALL


@pytest.fixture(autouse=True)
def small_files(folder):
    (folder / "d.txt").write_bytes(SMALL)
    (folder / "p.txt").write_bytes(PAIRS)
