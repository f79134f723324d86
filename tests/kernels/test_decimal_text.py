import numpy as np
import pytest

from wordvec_cli.kernels.text.decimal_text import format_rows


def awkward_values():
    """Every size of float, with those around powers of ten, carries and exact ties."""
    rng = np.random.default_rng(1)
    any_bits = rng.integers(0, 0x7F800000, 20_000, np.uint32).view(np.float32)
    landmarks = [
        float(f"{'9' * nines}{last}e{power - nines}")
        for nines in range(9)
        for last in "15"
        for power in range(-45, 38)
    ]
    edges = np.array([*landmarks, *2.0 ** np.arange(-149, 128)], np.float32)
    ties = np.arange(4096) / 2.0 ** rng.integers(0, 14, 4096) * 10 ** rng.integers(0, 5, 4096)
    around = [np.nextafter(edges, np.float32(towards)) for towards in (0, np.inf)]
    sizes = np.concatenate(
        [any_bits, edges, *around, ties, rng.random(5000), [np.finfo("f4").max]], dtype="f4"
    )
    return np.stack([sizes, -sizes], axis=1)


@pytest.mark.parametrize("digits", range(1, 10))
def test_writes_what_python_writes(digits):
    matrix = awkward_values()
    lines = bytes(format_rows([b""] * len(matrix), matrix, b"\t", digits)).splitlines()
    assert lines == [b"%.*g\t%.*g" % (digits, a, digits, b) for a, b in matrix.tolist()]


def test_nine_digits_are_lossless():
    matrix = awkward_values()
    text = bytes(format_rows([b""] * len(matrix), matrix, b" ", 9))
    assert np.array(list(map(float, text.split())), np.float32).tobytes() == matrix.tobytes()


def test_prefixes_and_a_read_only_view():
    matrix = np.arange(6, dtype=np.float32).reshape(2, 3)[:, :2]
    matrix.flags.writeable = False
    assert bytes(format_rows([b"a ", "猫 ".encode()], matrix, b" ", 6)).decode() == "a 0 1\n猫 3 4\n"
