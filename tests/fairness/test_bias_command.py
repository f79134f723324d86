import csv
import json
from dataclasses import asdict, replace
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import wordvec_cli
from tests.fairness.samples import PAIRS, SMALL, planted, units
from wordvec_cli.api.bias import debias, measure_bias
from wordvec_cli.api.vectors import Vectors, save_vectors
from wordvec_cli.core.options.fairness import AxisOptions, BiasOptions, DebiasOptions
from wordvec_cli.fairness.axis import Lexicon
from wordvec_cli.fairness.findings import Change, ProbeResults, verdict
from wordvec_cli.fairness.measures import weat
from wordvec_cli.formats.axes import read_axis_lists, read_weat_tests
from wordvec_cli.text.query_words import vector_index

OWN = ("--pairs", "p.txt")


@pytest.fixture
def vectors():
    """Saved as `v.bin`, and as `hard.bin` with the projection removed."""
    made = planted(600)
    save_vectors(made, "v.bin")
    debias(made, "hard.bin", options=DebiasOptions(pairs="p.txt"))
    return made


@pytest.mark.parametrize(
    ("pairs", "side", "lean"),
    [
        (PAIRS, "positive", 0.6),
        (b"f3 m3\nf2 m2\nf1 m1\n", "positive", 0.6),
        (b"m1 f1\nm2 f2\nm3 f3\n", "negative", -0.6),
    ],
)
def test_the_first_column_is_the_positive_side(wordvec, folder, pairs, side, lean):
    (folder / "p.txt").write_bytes(pairs)
    report = json.loads(wordvec("bias", "d.txt", *OWN, "--json").ok().out)
    assert report["leaning_words"][side]["job"]["before"] == pytest.approx(lean)
    assert report["direct_bias"]["before"] == pytest.approx((0.6 + 0.8 + 0) / 3)


def test_a_small_vocabulary_skips_tests_by_name(wordvec):
    text = wordvec("bias", "d.txt", *OWN, "--plot", "p.png").ok().text
    assert "skipped\tweat career\t\ttoo few words: Male names has 0 of 8" in text
    assert "skipped\tprobes\t\ttoo few words" in text
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_before_and_after_stand_side_by_side(wordvec, vectors):
    arguments = ("bias", "v.bin", "--after", "hard.bin", *OWN)
    text = wordvec(*arguments).ok().text
    report = json.loads(wordvec(*arguments, "--json").ok().out)
    rows = [line.split("\t") for line in text.splitlines()]
    assert {len(row) for row in rows} == {5}
    rbf = report["probes"]["rbf"]
    assert ["probe", "RBF classifier", f"{rbf['before']:.1%}", f"{rbf['after']:.1%}"] in [r[:4] for r in rows]
    assert rows[-1][-1] == report["verdict"]
    assert "to 0.000." in report["verdict"] and "which group a word leaned to" in report["verdict"]
    assert wordvec(*arguments).text == text
    assert wordvec(*arguments, "--seed", "2").text != text


def test_the_neighbour_correlation_matches_a_plain_one(vectors):
    probes = measure_bias(vectors, options=BiasOptions(pairs="p.txt", direction="mean")).probes
    rows = units(vectors.matrix)
    direction, neutral = units((rows[0:6:2] - rows[1:6:2]).mean(axis=0)), rows[6:]
    nearest = np.argsort(-neutral @ neutral.T)[:, 1:101]
    lean = neutral @ direction
    expected = np.corrcoef(lean, (lean[nearest] > 0).mean(axis=1))[0, 1]
    assert probes.neighbors.before == pytest.approx(expected, abs=1e-4)


def test_the_second_file_is_matched_by_word(vectors, caplog):
    shuffled = Vectors(vectors.words[-2::-1], vectors.matrix[-2::-1])
    report = measure_bias(vectors, shuffled, options=BiasOptions(pairs="p.txt"))
    assert report.probes.rbf.after == report.probes.rbf.before
    lean = report.direct_bias.before
    assert f"{lean:.3f} to {lean:.3f}" in report.verdict and "w599" in caplog.text


def test_a_second_file_of_another_width_is_refused_and_a_turned_one_turned_back(wordvec, vectors):
    wordvec("bias", "v.bin", "--after", "d.txt", *OWN).failed("d.txt", "3 dimensions", "v.bin")
    save_vectors(Vectors(vectors.words, np.roll(vectors.matrix, 1, axis=1)), "turned.bin")
    outcome = wordvec("bias", "v.bin", "--after", "turned.bin", *OWN, "--json").ok()
    report = json.loads(outcome.out)
    assert (
        "not in the same space" in outcome.err and report["retrained"] and "trained anew" in report["verdict"]
    )
    assert report["direct_bias"]["after"] == pytest.approx(report["direct_bias"]["before"], rel=1e-4)


def test_debiased_vectors_alone_give_no_labels(folder):
    (folder / "p.txt").write_text("f1 m1\n")
    hard = debias(planted(600), options=DebiasOptions(pairs="p.txt")).vectors
    report = measure_bias(hard, options=BiasOptions(pairs="p.txt"))
    assert report.probes is None and "--after" in report.skipped["probes"]


def test_the_cost_in_similarity_is_reported():
    lines = (Path(wordvec_cli.__file__).parent / "resources/evaluation/wordsim353.txt").read_text().split()
    known = list(dict.fromkeys(word for word in lines if word.isalpha() and word.islower()))[:100]
    made = planted(len(known))
    named = Vectors(made.words[:6] + known, made.matrix)
    report = measure_bias(
        named, debias(named, options=DebiasOptions(pairs="p.txt")).vectors, options=BiasOptions(pairs="p.txt")
    )
    score = report.quality["wordsim353"]
    assert score.before != score.after
    assert f"word similarity {score.before:.1%} to {score.after:.1%}" in report.verdict


def test_the_plot_keeps_a_user_s_words_as_text(wordvec, folder):
    made = planted(600)
    odd = ["$x^$", "<b>&", "#tag"]
    save_vectors(Vectors(made.words[:-3] + odd, made.matrix), "v.bin")
    (folder / "w.txt").write_text("\n".join([*odd, "absent"]))
    outcome = wordvec("bias", "v.bin", "--after", "v.bin", *OWN, "--words", "w.txt", "--plot", "p.svg").ok()
    texts = [text.strip() for text in ElementTree.parse("p.svg").getroot().itertext()]
    assert {*odd, "Before: v.bin", "After: v.bin"} <= set(texts)
    assert "over 3 words; missing: absent" in outcome.text


def test_a_user_s_own_weat(wordvec, folder):
    (folder / "t.txt").write_text("X: q, nope\nY: k\nA: f3\nB: m3\n")
    test = json.loads(wordvec("bias", "d.txt", *OWN, "--weat", "t.txt", "--json").ok().out)["weat"][0]
    assert test["missing"] == ["nope"]
    assert test["score"]["before"] == pytest.approx({"effect_size": 2**0.5, "statistic": 0.96, "p": 0.5})
    (folder / "t.txt").write_text("X: q\n")
    wordvec("bias", "d.txt", *OWN, "--weat", "t.txt").failed("t.txt", "expected 4 sets")


@pytest.mark.parametrize(("size", "tolerance"), [(4, 1e-12), (9, 0.01)])
def test_weat_matches_its_definition_by_every_split_or_a_sample(size, tolerance):
    matrix = planted(50).matrix
    x, y, a, b = np.split(np.arange(10, 16 + 2 * size), [size, 2 * size, 2 * size + 3])
    rows = units(matrix)
    s = [(rows[a] @ rows[word]).mean() - (rows[b] @ rows[word]).mean() for word in [*x, *y]]
    statistics = np.array([2 * sum(split) - sum(s) for split in combinations(s, size)])
    score = weat(matrix, [x, y, a, b], seed=1)
    assert score.statistic == pytest.approx(statistics[0], abs=1e-6)
    assert score.effect_size == pytest.approx(statistics[0] / size / np.std(s, ddof=1), abs=1e-6)
    assert score.p == pytest.approx((statistics >= statistics[0]).mean(), abs=tolerance)


@pytest.mark.parametrize(("other", "row"), [("<UNK>", 0), ("Mary", None)])
def test_a_name_is_lower_cased_only_for_lower_cased_vectors(other, row):
    vectors = Vectors(["bill", other], np.ones((2, 2), np.float32))
    assert Lexicon(vectors, vector_index(vectors)).find("Bill") == row


@pytest.mark.parametrize(("rbf", "worst"), [(0.52, "55%"), (0.9, "90%"), (0.2, "20%")])
def test_the_verdict_gives_the_classifier_that_is_farthest_from_chance_on_either_side(rbf, worst):
    chance = Change(1.0, 0.55)
    counts = {"clustered": 1000, "trained": 1000, "tested": 4000, "queried": 5000}
    probes = ProbeResults(
        clustering=chance,
        linear=chance,
        rbf=Change(1.0, rbf),
        neighbors=chance,
        measured_neighbors=chance,
        **counts,
    )
    report = measure_bias("d.txt", "d.txt", options=BiasOptions(pairs="p.txt"))
    assert f"leaned to {worst} of the time" in verdict(replace(report, probes=probes))


def test_the_verdict_admits_a_thin_direction_and_tests_that_could_not_run():
    def said(pairs):
        return measure_bias("d.txt", weat="flowers", options=BiasOptions(pairs=pairs)).verdict

    assert "only 1 of 3 pairs" in said([("f1", "m1"), ("f8", "m8"), ("f9", "m9")])
    assert "rests on only" not in said("p.txt") and "the vectors lack: flowers" in said("p.txt")


def test_the_english_lists_are_whole():
    (lists,) = read_axis_lists(AxisOptions())
    assert [len(found) for found in (lists.pairs, lists.equalize, lists.keep, lists.words)] == [
        10,
        52,
        1441,
        320,
    ]
    assert len(read_weat_tests(lists.built_in, [])) == 10


def test_every_japanese_entry_is_one_token():
    tagger = pytest.importorskip("fugashi").Tagger()
    (lists,) = read_axis_lists(AxisOptions(axis="gender-ja"))
    words = {*lists.keep, *lists.words, *(word for pair in lists.pairs for word in pair)}
    words |= {
        word for test in read_weat_tests(lists.built_in, []) for _, listed in test.sets for word in listed
    }
    frames = ("{}", "その{}は来た。", "お{}が来た。")
    split = [w for w in words if not any(w in [t.surface for t in tagger(f.format(w))] for f in frames)]
    assert split == []


def test_csv_keeps_words_as_text(wordvec, folder):
    (folder / "d.txt").write_bytes(SMALL + b'=1+1 3 1 1\n" 3 1 2\na,b -3 1 1\n')
    rows = list(csv.reader(wordvec("bias", "d.txt", *OWN, "--format", "csv").ok().text.splitlines()))
    assert {len(row) for row in rows} == {4} and {"'=1+1", '"', "a,b"} <= {row[1] for row in rows}


def test_a_report_with_its_figure_is_still_plain_data():
    report = measure_bias("d.txt", plot=True, options=BiasOptions(pairs="p.txt"))
    assert "job" in [tick.get_text() for tick in report.figure.axes[0].get_yticklabels()]
    assert json.loads(json.dumps(asdict(report)))["verdict"] == report.verdict
