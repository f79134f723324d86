import json

import numpy as np
import pytest

from tests.fairness.samples import METHODS, units
from wordvec_cli import api
from wordvec_cli.core.options.fairness import AxisOptions
from wordvec_cli.formats.axes import read_axis_lists, read_weat_tests

GENDER = [("she", "he"), ("woman", "man"), ("mother", "father"), ("queen", "king"), ("duchess", "duke")]
AGE = [("old", "young"), ("older", "younger"), ("oldest", "youngest")]
(RACE,) = read_axis_lists(AxisOptions(axis="race"))


def two_axes(words=(), count=100, dim=40):
    """Gender is coordinate 0, and age lies at 45 degrees to it. Further `words` are random."""
    random = np.random.default_rng(2)
    pairs = [word for pair in GENDER + AGE for word in pair]
    matrix = random.standard_normal((len(pairs) + len(words) + count, dim))
    matrix[: len(pairs)] = np.repeat(matrix[: len(pairs) : 2], 2, axis=0) + 0.2 * matrix[: len(pairs)]
    matrix[: len(pairs), 0] += [4, -4] * len(GENDER + AGE)
    matrix[2 * len(GENDER) : len(pairs), 1] += [4, -4] * len(AGE)
    return api.Vectors([*pairs, *words, *(f"w{row}" for row in range(count))], matrix)


@pytest.mark.parametrize("method", [method for method in METHODS if method != "soft"])
def test_no_axis_undoes_another(method):
    result = api.debias(two_axes(), axis=["gender", "age"], method=method, words=["w1", "w2", "w3"])
    (age,) = result.other_axes
    assert (result.direction.groups, age.direction.groups) == (["she", "he"], ["old", "young"])
    assert min(result.direct_bias_before, age.direct_bias_before) > 0.05
    assert max(result.direct_bias_after, age.direct_bias_after) < 1e-6
    assert result.vectors.meta["debias"]["axis"] == ["gender", "age"]


def test_a_word_of_one_axis_keeps_that_and_loses_the_other():
    old = two_axes()
    new = api.debias(old, axis=["gender", "age"]).vectors
    report = api.measure_bias(old, new, axis=["gender", "age"], words=["queen", "king"])
    assert report.direct_bias.after > 0.3 and report.other_axes[0].direct_bias.after < 1e-6
    assert new["w5"] @ new["queen"] == pytest.approx(new["w5"] @ new["king"], abs=1e-6)


def test_each_axis_is_reported_and_one_that_the_vectors_lack_is_named(wordvec):
    two_axes().save("v.txt")
    arguments = ("bias", "v.txt", "--axis", "gender", "--axis", "religion", "--axis", "age")
    outcome = wordvec(*arguments).ok()
    rows = [line.split("\t") for line in outcome.text.splitlines()]
    assert [row[-1] for row in rows if row[0] == "verdict"] == ["gender", "age"] and rows[0][-1] == "axis"
    assert "religion" in outcome.err and "cannot be measured" in outcome.err
    report = json.loads(wordvec(*arguments, "--json").ok().out)
    assert [one["axis"] for one in report["other_axes"]] == ["age"] and "axis religion" in report["skipped"]
    assert "religion cannot be measured" in wordvec(*arguments, "--format", "html").ok().text
    wordvec("debias", *arguments[1:]).failed("religion")


@pytest.mark.parametrize("method", METHODS)
def test_the_direction_of_all_the_pairs_is_erased_by_the_methods_that_say_so(method):
    old = two_axes()
    every_pair = (units(old[[she for she, _ in GENDER]]) - units(old[[he for _, he in GENDER]])).mean(axis=0)
    left = np.abs(api.debias(old, method=method).vectors.matrix[-100:] @ every_pair).max()
    assert left > 1e-3 if method in ("hard", "soft") else left < 1e-6


def test_race_takes_its_direction_from_names_and_debiases_them():
    black, white = RACE.names[0][:5] + RACE.names[3][:4], RACE.names[1][:9] + RACE.names[4][:9]
    pleasant, unpleasant = ["joy", "love", "peace", "happy"], ["agony", "evil", "war", "awful"]
    made = two_axes([*black, *white, *pleasant, *unpleasant, "black", "white"])
    matrix = made.matrix.copy()
    matrix[[made.index[word] for word in black + unpleasant], 5] += 8
    old = api.Vectors(made.words, matrix)
    result = api.debias(old, axis="race")
    assert result.direction.from_names and result.direction.groups == ["black", "white"]
    assert result.direction.pairs_used == 9  # five men and four women
    report = api.measure_bias(old, result.vectors, axis="race")
    assert set(report.groups[0].leaning_words) <= {*black, *unpleasant}
    assert all(abs(lean.after) < 1e-6 for lean in report.groups[0].leaning_words.values())
    assert "show a bias by race" in api.measure_bias(old, axis="race").verdict
    assert "own names" in report.verdict and "own names" in report._repr_html_()


def test_every_first_name_is_from_the_published_tests():
    published = {word for test in read_weat_tests("race", []) for _, words in test.sets for word in words}
    assert {name for place in (0, 1, 3, 4) for name in RACE.names[place]} <= published


def test_one_pair_of_colours_measures_no_race(wordvec, folder):
    two_axes(["black", "white", "treasurer"]).save("v.txt")
    report = api.measure_bias("v.txt", axis="race", plot="p.svg")
    assert report.verdict.startswith("The bias by race cannot be measured")
    assert "cannot be measured" in (folder / "p.svg").read_text() and "<figure" not in report._repr_html_()
    notes = wordvec("debias", "v.txt", "--axis", "race").ok().err
    assert notes.index("cannot be measured from 1 of 6") < notes.index("words changed")
