import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

from wordvec_cli import api
from wordvec_cli.core.arrays import unit_rows
from wordvec_cli.core.vectors import Subwords

WORDS = [f"w{number}" for number in range(200)]


@pytest.fixture
def spaces(folder):
    """A source with n-grams, and a target that is the same turned, in reverse order."""
    rng = np.random.default_rng(0)
    matrix, turn = rng.standard_normal((200, 8)), np.linalg.qr(rng.standard_normal((8, 8)))[0]
    ngrams = Subwords(3, 4, rng.standard_normal((50, 8), np.float32))
    source, target = api.Vectors(WORDS, matrix, ngrams), api.Vectors(WORDS[::-1], (matrix @ turn)[::-1])
    api.save_vectors(source, "source.safetensors")
    api.save_vectors(target, "target.bin")
    return source, target, turn


def test_the_rotation_is_found_and_carries_the_ngrams(wordvec, spaces, folder):
    source, target, turn = spaces
    for threads in (1, 3):
        arguments = ("-o", f"{threads}.safetensors", "--threads", threads)
        assert (
            "precision at 1 is 100.0% on 20 held out"
            in wordvec("align", "source.safetensors", "target.bin", *arguments).ok().err
        )
    moved = api.load_vectors("1.safetensors")
    np.testing.assert_allclose(moved.matrix, target[WORDS], atol=1e-5)
    np.testing.assert_allclose(moved["unseen"], source["unseen"] @ turn, atol=1e-5)
    assert (folder / "1.safetensors").read_bytes() == (folder / "3.safetensors").read_bytes()


def test_it_agrees_with_scipy_and_scores_only_on_words_that_it_did_not_fit():
    source, target = (
        api.Vectors(WORDS, rows) for rows in np.random.default_rng(0).standard_normal((2, 200, 200))
    )
    found = api.align_vectors(source, target)
    expected = orthogonal_procrustes(unit_rows(source.matrix), unit_rows(target.matrix))[0]
    units = unit_rows(source.matrix)
    np.testing.assert_allclose(units @ found.rotation, units @ expected, atol=2e-3)
    assert found.precision < 0.2  # though it fits all 200 well enough to find each partner


def test_a_wider_target_keeps_the_cosines(spaces):
    source = spaces[0]
    moved = api.align_vectors(source, api.Vectors(WORDS, np.random.default_rng(1).random((200, 11)))).vectors
    before, after = unit_rows(source.matrix), unit_rows(moved.matrix)
    assert moved.dim == 11
    np.testing.assert_allclose(after @ after.T, before @ before.T, atol=1e-5)


def test_a_dictionary_may_give_several_translations_and_unknown_words(wordvec, spaces, folder):
    source, target, _ = spaces
    api.save_vectors(api.Vectors([word.replace("w", "mot") for word in target], target.matrix), "french.bin")
    pairs = [(f"w{n}", f"mot{n}") for n in range(100)] + [("w0", "mot1"), ("absent", "mot1")]
    (folder / "pairs.txt").write_text("".join(f"{a} {b}\n" for a, b in pairs))
    outcome = wordvec(
        "align", "source.safetensors", "french.bin", "--pairs", "pairs.txt", "-o", "out.bin"
    ).ok()
    assert "101 of 102 pairs" in outcome.err and "100.0% on 10 held out" in outcome.err
    assert "left out the n-grams" in outcome.err
    found = api.align_vectors(source, "french.bin", pairs=pairs)
    assert found.vectors.matrix.tobytes() == api.load_vectors("out.bin").matrix.tobytes()
    wordvec("align", "source.safetensors", "french.bin").failed("share no word", "--pairs")
    wordvec("align", "french.bin", "target.bin", "--pairs", "pairs.txt").failed("order of the columns")


def test_few_anchors_warn_and_zero_vectors_are_none(caplog):
    rows = np.diag([1, 1, 1, 0])
    found = api.align_vectors(api.Vectors(WORDS[:4], rows), api.Vectors(WORDS[:4], rows[:, ::-1]))
    assert (found.anchors, found.precision) == (3, None) and "partly arbitrary" in caplog.text


def test_refusals(wordvec, spaces):
    api.save_vectors(api.Vectors(WORDS, np.ones((200, 4))), "narrow.bin")
    wordvec("align", "target.bin", "narrow.bin").failed("8 dimensions", "convert --dim 4")
    wordvec("align", "source.safetensors", "target.bin", "-o", "target.bin").failed("target.bin", status=2)
    wordvec("align", "-", "-").failed("only once", status=2)
