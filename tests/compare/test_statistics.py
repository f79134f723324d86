import itertools

import numpy as np
import pytest
from scipy import stats

from wordvec_cli import api
from wordvec_cli.compare import corpora, permutation, uses
from wordvec_cli.count import contexts
from wordvec_cli.kernels.text.contexts import UseRows
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.sources import find_sources
from wordvec_cli.text.token_ids import read_ids


def joined(a, b, **options):
    settings = api.CompareOptions(min_count=2, **options), api.TextOptions(), api.RunOptions(threads=1)
    return corpora.read_joint([find_sources(a), find_sources(b)], *settings)


def write_documents(folder, name, documents):
    (folder / name).mkdir()
    for number, document in enumerate(documents):
        (folder / name / f"{number:03}.txt").write_text(document)
    return name


@pytest.mark.parametrize("at_once", [1, 2, 3, 100])
def test_the_stream_marks_documents_and_leaves_out_what_is_empty(folder, monkeypatch, at_once):
    monkeypatch.setattr(corpora, "IDS_AT_ONCE", at_once)
    a = write_documents(folder, "a", ["x y\n\nrare\nx\n\n", "odd\n", "\n\ny x"])
    with joined(a, [["x"], [], ["x", "once", "y"], ["y"]]) as joint:
        marked = read_ids(joint.stream, 0, 99)
        assert marked.tolist() == [-2, 0, 1, -1, 0, -3, 1, 0, -4, 0, -5, 0, 1, -6, 1, -1]
        plain = read_ids(joint.for_training().store, 0, 99)
        assert plain.tolist() == [0, 1, -1, 0, -1, 1, 0, -1, 0, -1, 0, 1, -1, 1, -1]
        assert joint.sides == (("a", 7, "file", 2), ("the token lists", 5, "row", 3))
        assert joint.counts.tolist() == [[3, 2], [2, 2]]
        assert joint.in_second.tolist() == [False, False, True, True, True]


@pytest.mark.parametrize(
    ("lines", "groups"), [((900, 300), (192, 64)), ((5000, 40), (240, 16)), ((3, 900), (3, 240))]
)
def test_many_documents_are_dealt_into_groups_of_their_own_side(lines, groups):
    with joined(*([["x", "y"]] * count for count in lines)) as joint:
        ids = read_ids(joint.stream, 0, 99_999)
        assert (np.count_nonzero(~joint.in_second), np.count_nonzero(joint.in_second)) == groups
        assert joint.in_second[-2 - ids[ids < -1]].tolist() == [False] * lines[0] + [True] * lines[1]


@pytest.mark.parametrize("at_once", [7, 1000])
def test_uses_match_the_reference(folder, monkeypatch, at_once):
    monkeypatch.setattr(contexts, "IDS_AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    documents = [[rng.choice(list("abcde"), size).tolist() for size in (30, 1, 4)] for _ in range(5)]
    texts = ["\n".join(map(" ".join, lines)) for lines in documents]
    rows = UseRows(rng.standard_normal((5, 32), np.float32), rng.standard_normal((5, 3), np.float32))
    sides = write_documents(folder, "a", texts[:2]), write_documents(folder, "b", texts[2:])
    with joined(*sides) as joint, ThreadTeam(1) as team:
        found = uses.sum_uses(joint, rows, np.array([3, 0]), team)

    def use(line, i):
        window = sum(rows.around[w] / np.sqrt(abs(i - j)) for j, w in enumerate(line) if 0 < abs(i - j) <= 10)
        beside = [rows.beside[line[j]] if 0 <= j < len(line) else np.zeros(3) for j in (i - 1, i + 1)]
        return np.concatenate([window / np.linalg.norm(window), *beside, [1]])

    for (slot, word), (group, lines) in itertools.product(enumerate([3, 0]), enumerate(documents)):
        lines = [[joint.vocabulary.words.index(token) for token in line] for line in lines if len(line) > 1]
        own = [use(line, i) for line in lines for i in range(len(line)) if line[i] == word]
        np.testing.assert_allclose(found[slot, group], np.sum(own, axis=0) * 2 / (len(own) + 1), atol=1e-5)


def group_sums(rng, weights, dim=12, shift=0):
    """As many independent uses in each group as its weight."""
    noise = rng.standard_normal((len(weights), dim)) * np.sqrt(weights)[:, None]
    return np.column_stack([noise + weights[:, None] * (1 + shift), weights]).astype(np.float32)


def test_separations_match_the_reference():
    rng = np.random.default_rng(0)
    sums, sides = group_sums(rng, rng.integers(1, 9, 5)), permutation.shuffled_sides(np.arange(9) > 5, 1)[:5]
    mean = sums[:, :-1].sum(axis=0) / sums[:, -1].sum()
    for second, distance, variance in zip(sides.T == 1, *permutation.separations(sums, sides), strict=True):
        if not second.any():
            assert np.isnan(distance)
            continue
        parts = [sums[second], sums[~second]]
        means = [part[:, :-1].sum(axis=0) / part[:, -1].sum() for part in parts]
        spread = sum(
            ((part[:, :-1] - part[:, -1:] * mean) ** 2).sum() / part[:, -1].sum() ** 2 for part in parts
        )
        assert (distance, variance) == pytest.approx((((means[0] - means[1]) ** 2).sum(), spread), rel=1e-4)


@pytest.mark.parametrize(("first", "rates"), [(30, (2, 2)), (50, (2, 2)), (30, (20, 1))])
def test_p_is_calibrated_for_unequal_sides_and_for_a_word_that_is_only_commoner(first, rates):
    rng, in_second = np.random.default_rng(0), np.arange(60) >= first
    sides = permutation.shuffled_sides(in_second, 1)
    samples = (group_sums(rng, rng.poisson(np.where(in_second, rates[1], rates[0]))) for _ in range(400))
    change, p = np.array([permutation.permutation_test(sums, sides) for sums in samples]).T
    assert 0.02 < np.mean(p < 0.05) < 0.085
    assert p.min() > 1e-5 and np.mean(change > 0) < 0.015


def test_change_is_a_little_below_the_true_distance():
    rng, in_second = np.random.default_rng(0), np.arange(200) >= 100
    sums = group_sums(rng, np.full(200, 5), shift=0.3 * in_second[:, None])
    change, p = permutation.permutation_test(sums, permutation.shuffled_sides(in_second, 1))
    assert 0.7 < change / (0.3 * np.sqrt(12)) < 1.05 and p < 1e-9


def test_a_word_in_few_documents_cannot_be_very_significant():
    in_second, weights = np.arange(200) >= 100, np.zeros(200)
    weights[95:105] = 50
    sums = group_sums(np.random.default_rng(0), weights, dim=100, shift=9 * in_second[:, None])
    assert permutation.permutation_test(sums, permutation.shuffled_sides(in_second, 1)).p > 0.9 / 2**10


def test_identical_uses_are_no_evidence():
    weights = np.arange(1, 41, dtype=np.float32)
    sums = np.outer(weights, np.float32([0.3, 0.7, 1]))
    assert permutation.permutation_test(sums, permutation.shuffled_sides(weights > 20, 1)) == (0, 1)


def test_the_fitted_tail_is_near_the_true_one():
    sample = np.random.default_rng(0).chisquare(30, 100_000)
    assert permutation.gamma_tail(stats.chi2.isf(1e-6, 30), sample) == pytest.approx(1e-6, rel=0.3)


def test_false_discovery_rates_agree_with_scipy():
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(permutation.false_discovery_rates(p), stats.false_discovery_control(p))


def test_drift_is_what_all_words_share_in_a_group():
    rng = np.random.default_rng(0)
    own, leaning, weights = (
        rng.standard_normal((300, 1, 4)),
        rng.standard_normal((8, 4)),
        rng.poisson(9, (300, 8, 1)),
    )
    drift = uses.group_drift(np.concatenate([weights * (own + leaning), weights], axis=2).astype(np.float32))
    np.testing.assert_allclose(drift[:, :4], leaning - leaning.mean(axis=0), atol=0.06)
    assert not drift[:, 4].any()
