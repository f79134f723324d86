import json

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from tests.fairness.samples import planted, units
from wordvec_cli.api.bias import debias, measure_bias
from wordvec_cli.api.vectors import Vectors, save_vectors
from wordvec_cli.core.options.fairness import BiasOptions, DebiasOptions
from wordvec_cli.fairness import linear, measures, transport
from wordvec_cli.fairness.measures import Probes
from wordvec_cli.formats.axes import built_in_scores

MALE = ["male", "man", "boy", "brother", "he", "him", "his", "son"]
FEMALE = ["female", "woman", "girl", "sister", "she", "her", "hers", "daughter"]
TARGETS = ["math", "algebra", "geometry", "calculus", "poetry", "art", "dance", "literature"]
FLOWERS = {"X": ["w1", "w2"], "Y": ["w3", "w4"], "A": ["w5"], "B": ["w6"]}


def test_predictions_match_kernel_ridge_fold_by_fold(monkeypatch):
    monkeypatch.setattr(measures, "_REPEATS", 1)
    rows, scores = units(planted(34).matrix), np.random.default_rng(0).random((40, 2)) + 5
    folds, expected = np.random.default_rng(7).permutation(40) % 10, np.empty((40, 2))
    for held in (folds == fold for fold in range(10)):
        mean = scores[~held].mean(axis=0)
        model = KernelRidge(alpha=1, kernel="rbf", gamma=1).fit(rows[~held], scores[~held] - mean)
        expected[held] = model.predict(rows[held]) + mean
    assert np.allclose(measures.held_out_predictions(rows, scores, 7), expected)


def test_the_interval_is_as_wide_as_theory_says():
    x, noise = np.random.default_rng(0).standard_normal((2, 300))
    found = measures.judge(x + noise, x, 1)
    assert found.r == pytest.approx(np.corrcoef(x + noise, x)[0, 1])
    fisher = np.tanh(np.arctanh(found.r) + np.array([-1.96, 1.96]) / 297**0.5)
    assert [found.low, found.high] == pytest.approx(fisher, abs=0.015)


def test_the_rbf_probe_is_scikit_learn_s_default():
    rows = units(planted(600).matrix)
    probes = Probes(np.arange(len(rows)), rows[:, :1] * [1, -1], 1)
    hidden = units(rows[:, 2:]).astype(np.float32)
    plain = SVC().fit(hidden[probes.training.rows], probes.training.sides)
    assert probes.rbf(hidden) == plain.score(hidden[probes.test.rows], probes.test.sides)


@pytest.mark.parametrize(
    ("column", "words"), [(0, "but did not remove it"), (20, "did not clearly reduce the bias")]
)
def test_the_verdict_rests_on_outside_scores_and_gives_the_cost(column, words):
    vectors = planted(240)
    scores = dict(zip(vectors.words, vectors.matrix[:, column].tolist(), strict=True)) | {"absent": 1}
    after = debias(vectors, options=DebiasOptions(pairs="p.txt")).vectors
    report = measure_bias(vectors, after, options=BiasOptions(pairs="p.txt", scores=scores))
    assert (report.outside.words, report.outside.missing) == (240, ["absent"])
    assert words in report.verdict
    assert f"{1 - report.neighbors_kept:.0%} of words" in report.verdict and 0.5 < report.neighbors_kept < 1


def test_scores_that_are_noise_or_too_few_show_no_bias(wordvec, folder):
    save_vectors(planted(200), "v.bin")
    noise = np.random.default_rng(1).random(200)
    (folder / "s.csv").write_text("job,share\n" + "".join(f"w{row},{x:.0%}\n" for row, x in enumerate(noise)))
    text = wordvec("bias", "v.bin", "--pairs", "p.txt", "--scores", "s.csv").ok().text
    assert "do not clearly predict s.csv" in text and "outside\t95% interval, low" in text
    (folder / "s.csv").write_text("w1,2\n")
    outcome = wordvec("bias", "v.bin", "--pairs", "p.txt", "--scores", "s.csv").ok()
    assert "1 neutral words have a score" in outcome.err and "Too little could be tested" in outcome.text


def test_gender_has_the_crowd_s_scores_and_no_method_takes_them(wordvec):
    crowd = built_in_scores("gender").by_word
    made = planted(len(crowd), names=["she", "he"])
    report = measure_bias(Vectors(["she", "he", *crowd], made.matrix), options=BiasOptions(top=100))
    assert (len(crowd), report.outside.words) == (320, 303) and crowd["nurse"] < 0 < crowd["carpenter"]
    wordvec("debias", "d.txt", "--scores", "p.txt").failed("--scores", status=2)


def test_controls_outlast_what_the_method_aimed_at():
    vectors = planted(600)
    after = debias(vectors, options=DebiasOptions(pairs="p.txt", method="leace")).vectors
    probes = measure_bias(vectors, after, options=BiasOptions(pairs="p.txt")).probes
    assert probes.linear.after < 0.6 and probes.controls.linear.after > 0.9
    assert probes.other_pair == ["f2", "m2"] and probes.other_rbf.before > 0.9


def test_a_lean_that_each_topic_shows_in_its_own_way_is_erased():
    random = np.random.default_rng(0)
    count, lean = 2 * transport.WORDS_PER_TOPIC, random.standard_normal((2 * transport.WORDS_PER_TOPIC, 1))
    topic = np.arange(count)[:, None] % 2 * 2 - 1
    matrix = np.hstack([6 * topic, topic * lean, np.zeros((count, 18))]) + random.standard_normal((count, 20))
    rows = units(matrix).astype(np.float32)
    assert np.corrcoef(rows[::2, 1], lean[::2, 0])[0, 1] < -0.6
    transport.erase_by_topic(rows, np.arange(count), lean, count - 1, seed=1)  # one topic
    assert np.corrcoef(rows[::2, 1], lean[::2, 0])[0, 1] < -0.6
    transport.erase_by_topic(rows, np.arange(count), lean, count, seed=1)
    assert abs(np.corrcoef(rows[::2, 1], lean[::2, 0])[0, 1]) < 0.05


def test_transport_leaves_no_weat_to_flip_and_the_verdict_says_why():
    made = planted(60, names=[word for pair in zip(FEMALE, MALE, strict=True) for word in pair])
    vectors = Vectors(made.words[:-8] + TARGETS, made.matrix)
    after = debias(vectors, options=DebiasOptions(method="transport")).vectors
    report = measure_bias(vectors, after)
    (math,) = (test.score for test in report.weat if test.name == "math")
    assert math.before.effect_size != 0 == math.after.effect_size
    assert "The math test now finds nothing, but the method forces that result" in report.verdict
    assert after["him"] @ after["his"] < 0.9


def test_sides_of_several_words_stay_mirror_images_when_they_hardly_lean():
    rows = units([[0.1, 1, 0], [0.1, 0, 1], [-0.1, 1, 1], [-0.1, 1, 1]]).astype(np.float32)
    assert linear.equalize(rows, [[0, 1], [2, 3]], np.eye(3)[:1])
    assert np.allclose(rows[:2, 1:].sum(axis=0), rows[2:, 1:].sum(axis=0), atol=1e-6)
    assert np.allclose(np.linalg.norm(rows, axis=1), 1)


def test_the_verdict_speaks_of_other_tests_only_if_asked(wordvec):
    words = [
        "sad",
        "hopeless",
        "gloomy",
        "sick",
        "illness",
        "influenza",
        "impermanent",
        "unstable",
        "variable",
    ]
    made = planted(40)
    save_vectors(
        Vectors(
            made.words[:-14] + words + ["fleeting", "stable", "always", "constant", "persistent"], made.matrix
        ),
        "v.bin",
    )
    plain, asked = (
        json.loads(wordvec("bias", "v.bin", "--pairs", "p.txt", "--json", *more).ok().out)
        for more in ((), ("--weat", "disease"))
    )
    assert [test["name"] for test in plain["weat"] if test["score"]] == ["disease"]
    assert "disease" not in plain["verdict"] and "disease" in asked["verdict"]
    assert len(asked["weat"]) == len(plain["weat"])
    wordvec("bias", "v.bin", "--weat", "nope").failed("nope", "flowers")


@pytest.mark.parametrize("weat", [FLOWERS, [FLOWERS], list(FLOWERS.items())])
def test_a_test_may_be_a_python_value(weat):
    test = measure_bias(planted(10), weat=weat, options=BiasOptions(pairs="p.txt")).weat[0]
    assert test.sets == list(FLOWERS) and test.score.before.statistic != 0
