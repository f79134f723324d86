import itertools

import numpy as np
import pytest
from scipy import stats

from tests.compare.samples import joined
from wordvec_cli.compare import changes, eras, permutation
from wordvec_cli.kernels.text.contexts import UseRows
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text import token_ids
from wordvec_cli.text.token_ids import read_ids


def shuffles(group_eras):
    return permutation.Shuffles(np.asarray(group_eras, np.int64), 1)


def write_documents(folder, name, documents):
    (folder / name).mkdir()
    for number, document in enumerate(documents):
        (folder / name / f"{number:03}.txt").write_text(document)
    return name


@pytest.mark.parametrize("at_once", [1, 2, 3, 100])
def test_the_stream_marks_documents_and_leaves_out_what_is_empty(folder, monkeypatch, at_once):
    monkeypatch.setattr(eras, "IDS_AT_ONCE", at_once)
    a = write_documents(folder, "a", ["x y\n\nrare\nx\n\n", "odd\n", "\n\ny x"])
    with joined(a, [["x"], [], ["x", "once", "y"], ["y"]]) as joint:
        marked = read_ids(joint.stream, 0, 99)
        assert marked.tolist() == [-2, 0, 1, 0, -4, 1, 0, -5, 0, -6, 0, 1, -7, 1, -1]
        assert joint.eras == [("a", 7, "file", 3), ("the token lists", 5, "row", 3)]
        assert joint.counts.tolist() == [[3, 2], [2, 2]]
        assert joint.group_eras.tolist() == [0, 0, 0, 1, 1, 1]
        assert joint.counts_by_group(np.array([1, 0])).tolist() == [[1, 0, 1, 0, 1, 1], [2, 0, 1, 1, 1, 0]]


@pytest.mark.parametrize(
    ("lines", "groups"), [((900, 300), (192, 64)), ((5000, 40), (240, 16)), ((3, 900), (3, 240))]
)
def test_many_documents_are_dealt_into_groups_of_their_own_side(lines, groups):
    with joined(*([["x", "y"]] * count for count in lines)) as joint:
        ids = read_ids(joint.stream, 0, 99_999)
        assert tuple(np.bincount(joint.group_eras)) == groups
        assert joint.group_eras[-2 - ids[ids < -1]].tolist() == [0] * lines[0] + [1] * lines[1]


@pytest.mark.parametrize("at_once", [7, 1000])
def test_uses_match_the_reference(folder, monkeypatch, at_once):
    monkeypatch.setattr(token_ids, "IDS_AT_ONCE", at_once)
    rng = np.random.default_rng(0)
    documents = [[rng.choice(list("abcde"), size).tolist() for size in (30, 1, 4)] for _ in range(5)]
    texts = ["\n".join(map(" ".join, lines)) for lines in documents]
    rows = UseRows(rng.standard_normal((5, 32), np.float32), rng.standard_normal((5, 3), np.float32))
    sides = write_documents(folder, "a", texts[:2]), write_documents(folder, "b", texts[2:])
    with joined(*sides) as joint, ThreadTeam(1) as team:
        found = changes.sum_uses(joint, rows, np.array([3, 0]), team)

    def use(line, i):
        window = sum(rows.around[w] / np.sqrt(abs(i - j)) for j, w in enumerate(line) if 0 < abs(i - j) <= 10)
        beside = [rows.beside[line[j]] if 0 <= j < len(line) else np.zeros(3) for j in (i - 1, i + 1)]
        return np.concatenate([window / np.linalg.norm(window), *beside, [1]])

    for (slot, word), (group, lines) in itertools.product(enumerate([3, 0]), enumerate(documents)):
        text = [joint.vocabulary.words.index(token) for line in lines for token in line]
        own = [use(text, i) for i in range(len(text)) if text[i] == word]
        np.testing.assert_allclose(found[slot, group], np.sum(own, axis=0) * 2 / (len(own) + 1), atol=1e-5)


def group_sums(rng, weights, dim=12, shift=0):
    """As many independent uses in each group as its weight."""
    noise = rng.standard_normal((len(weights), dim)) * np.sqrt(weights)[:, None]
    return np.column_stack([noise + weights[:, None] * (1 + shift), weights]).astype(np.float32)


@pytest.mark.parametrize("sizes", [(6, 3), (3, 2, 3, 1)])
def test_separations_match_the_reference(sizes):
    rng, dealt = np.random.default_rng(0), shuffles(np.repeat(range(len(sizes)), sizes))
    sums = group_sums(rng, np.array([0, 0, 0, 0, 0, 0, 3, 1, 7]) + (len(sizes) > 2) * np.arange(9), dim=50)
    mean, whole = sums[:, :-1].sum(axis=0) / sums[:, -1].sum(), sums[:, -1].sum()
    for order, distance, variance in zip(
        dealt.orders[:60], *permutation.separations(sums, dealt), strict=False
    ):
        parts = [part for part in np.split(sums[order], np.cumsum(sizes)[:-1]) if part[:, -1].any()]
        if len(parts) < 2:
            assert np.isnan(distance)
            continue
        weights = [part[:, -1].sum() / whole for part in parts]
        means = [part[:, :-1].sum(axis=0) / part[:, -1].sum() for part in parts]
        errors = [
            ((part[:, :-1] - part[:, -1:] * mean) ** 2).sum() / part[:, -1].sum() ** 2 for part in parts
        ]
        pairs = list(itertools.combinations(range(len(parts)), 2))
        figures = [(((means[i] - means[j]) ** 2).sum(), errors[i] + errors[j]) for i, j in pairs]
        expected = np.average(figures, axis=0, weights=[weights[i] * weights[j] for i, j in pairs])
        assert (distance, variance) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("shifted", "when"), [([1, 2, 3, 4], 1), ([3, 4], 3), ([4], 4), ([2], 2)])
def test_when_is_the_start_of_a_shift_and_only_shifted_eras_leave_the_band(shifted, when):
    group_eras = np.arange(150) // 30
    is_shifted, dealt = np.isin(group_eras, shifted), shuffles(group_eras)
    sums = group_sums(np.random.default_rng(0), np.full(150, 3), dim=50, shift=0.4 * is_shifted[:, None])
    spread = permutation.permutation_test(sums, dealt).spread
    course = permutation.course(sums, dealt.membership, np.ones(5, bool), spread)
    assert (course.when, course.first) == (when, 0)
    inside, outside = (sums[side, :-1].mean(axis=0) / 3 for side in (is_shifted, ~is_shifted))
    assert course.shift == pytest.approx(np.linalg.norm(inside - outside), rel=1e-4)
    assert np.flatnonzero(course.distances > course.chance).tolist() == shifted


@pytest.mark.parametrize(("first", "rates"), [(30, (2, 2)), (50, (2, 2)), (30, (20, 1))])
def test_p_is_calibrated_for_unequal_sides_and_for_a_word_that_is_only_commoner(first, rates):
    rng, in_second = np.random.default_rng(0), np.arange(60) >= first
    sides = shuffles(in_second)
    samples = (group_sums(rng, rng.poisson(np.where(in_second, rates[1], rates[0]))) for _ in range(400))
    remainder, p, _ = np.array([permutation.permutation_test(sums, sides) for sums in samples]).T
    assert 0.02 < np.mean(p < 0.05) < 0.085
    assert p.min() > 1e-5 and np.mean(remainder > 0) < 0.015


def test_change_is_a_little_below_the_true_distance():
    rng, in_second = np.random.default_rng(0), np.arange(200) >= 100
    sums = group_sums(rng, np.full(200, 5), shift=0.3 * in_second[:, None])
    remainder, p, spread = permutation.permutation_test(sums, dealt := shuffles(in_second))
    change = remainder * permutation.course(sums, dealt.membership, np.ones(2, bool), spread).shift
    assert 0.7 < change / (0.3 * np.sqrt(12)) < 1.05 and p < 1e-9


def test_a_word_in_few_documents_cannot_be_very_significant():
    in_second, weights = np.arange(200) >= 100, np.zeros(200)
    weights[95:105] = 50
    sums = group_sums(np.random.default_rng(0), weights, dim=100, shift=9 * in_second[:, None])
    assert permutation.permutation_test(sums, shuffles(in_second)).p > 0.9 / 2**10


def test_identical_uses_are_no_evidence():
    weights = np.arange(1, 41, dtype=np.float32)
    sums = np.outer(weights, np.float32([0.3, 0.7, 1]))
    assert permutation.permutation_test(sums, shuffles(weights > 20))[:2] == (0, 1)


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
    drift = changes.group_drift(
        np.concatenate([weights * (own + leaning), weights], axis=2).astype(np.float32)
    )
    np.testing.assert_allclose(drift[:, :4], leaning - leaning.mean(axis=0), atol=0.06)
    assert not drift[:, 4].any()
