import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm

from tests.fairness.samples import METHODS, PAIR_WORDS, planted, units
from wordvec_cli.api.bias import debias, measure_bias
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.options.fairness import BiasOptions, DebiasOptions
from wordvec_cli.fairness import rows
from wordvec_cli.fairness.linear import soft_metric
from wordvec_cli.fairness.transport import match_sides

NEUTRAL = slice(len(PAIR_WORDS), None)


def debiased(vectors, method, **options):
    return debias(vectors, options=DebiasOptions(pairs="p.txt", method=method, **options)).vectors


@pytest.mark.parametrize(
    ("method", "linear_leaks", "rbf_leaks"),
    [("hard", True, True), ("inlp", False, True), ("leace", False, True), ("transport", False, False)],
)
def test_each_method_defeats_the_probes_that_it_claims_to(method, linear_leaks, rbf_leaks):
    vectors = planted()
    probes = measure_bias(vectors, debiased(vectors, method), options=BiasOptions(pairs="p.txt")).probes
    for accuracy, leaks in ((probes.linear.after, linear_leaks), (probes.rbf.after, rbf_leaks)):
        assert accuracy > 0.8 if leaks else 0.42 < accuracy < 0.6


@pytest.mark.parametrize("method", METHODS)
def test_kept_words_stay_and_the_rest_keep_most_of_their_meaning(method, folder):
    (folder / "k.txt").write_text("w5\nw999\n")
    vectors = planted(1000)
    untouched = vectors.matrix.copy()
    new = debiased(vectors, method, keep="k.txt")
    assert np.array_equal(vectors.matrix, untouched)
    assert np.allclose([new["w5"], new["w999"]], units([vectors["w5"], vectors["w999"]]), atol=1e-7)
    assert np.allclose(np.linalg.norm(new.matrix, axis=1), 1, atol=1e-6)
    assert np.vecdot(new.matrix, units(vectors.matrix)).mean() > 0.8


@pytest.mark.parametrize("method", METHODS)
def test_blocks_do_not_show_and_rare_words_are_debiased_too(method, monkeypatch):
    vectors = planted(1000)
    whole = debiased(vectors, method, top=600).matrix
    monkeypatch.setattr(rows, "_BLOCK_VALUES", 1000)
    assert np.allclose(debiased(vectors, method, top=600).matrix, whole, atol=1e-4)
    assert np.abs(whole[600:, 0]).mean() < 0.5 * np.abs(units(vectors.matrix)[600:, 0]).mean()


def test_leace_agrees_with_the_published_formula(folder):
    (folder / "p.txt").write_text("f1 m1\n")
    vectors = planted(500)
    direction = units(units(vectors["f1"]) - units(vectors["m1"]))
    x = units(vectors.matrix[2:])
    centred = x - x.mean(axis=0)
    colour = sqrtm(np.cov(x.T))
    concept = units(np.linalg.solve(colour, centred.T @ (centred @ direction)))
    erased = x - centred @ np.linalg.inv(colour) @ np.outer(concept, concept) @ colour
    erased -= (erased @ direction).mean() * direction
    assert np.allclose(debiased(vectors, "leace").matrix[2:], units(erased), atol=1e-5)


def test_soft_finds_the_minimum_of_its_objective():
    random = np.random.default_rng(0)
    words = units(random.standard_normal((60, 5)) + 0.5)
    neutral, basis = words[20:], units(random.standard_normal((1, 5)))

    def objective(metric):
        drift = np.square(words @ (metric - np.eye(5)) @ words.T).mean()
        return drift + 0.2 * np.square(neutral @ metric @ basis.T).mean()

    best = soft_metric(words.T @ words / 60, neutral.T @ neutral / 40, basis, 0.2)
    for nudge in 0.01 * random.standard_normal((20, 5, 5)):
        assert objective(best) < min(objective(best + nudge + nudge.T), objective(best - nudge - nudge.T))


def test_a_higher_penalty_leaves_less_lean():
    vectors = planted(500)
    leans = [np.abs(debiased(vectors, "soft", penalty=p).matrix[NEUTRAL, 0]).mean() for p in (0.01, 0.2, 50)]
    assert leans[0] > 1.3 * leans[1] > 2 * leans[2]


@pytest.mark.parametrize(("shrinkage", "left"), [(0, 0), (100, 1)])
def test_the_sides_get_the_same_spread_unless_it_is_within_the_noise(shrinkage, left):
    vectors = planted(2000).matrix
    side, rows = np.sign(vectors[:, 0]).astype(float), units(vectors[:, 2:]).astype(np.float32)

    def gap():
        return np.linalg.norm(np.cov(rows[side > 0].T) - np.cov(rows[side < 0].T))

    before = gap()
    for _ in range(5):
        match_sides(rows, np.arange(len(rows)), side, shrinkage)
    assert gap() / before == pytest.approx(left, abs=0.02)


@given(
    method=st.sampled_from(METHODS),
    count=st.integers(0, 70),
    dim=st.sampled_from([2, 3, 8, 90]),
    distinct=st.sampled_from([1, 2, 70]),
    scale=st.sampled_from([1e-30, 1, 5e37]),
    keep_norms=st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_no_method_writes_nan(method, count, dim, distinct, scale, keep_norms):
    random = np.random.default_rng(count)
    neutral = random.standard_normal((distinct, dim))[random.integers(distinct, size=count)]
    matrix = np.vstack([random.standard_normal((len(PAIR_WORDS), dim)), neutral, np.zeros(dim)]) * scale
    vectors = Vectors([*PAIR_WORDS, *map(str, range(count + 1))], matrix.astype(np.float32))
    new = debiased(vectors, method, keep_norms=keep_norms).matrix
    assert np.isfinite(new).all() and not new[-1].any()
