import json

import numpy as np
import pytest

from tests.fairness.samples import METHODS, PAIRS, planted, units
from wordvec_cli.api.bias import debias, measure_bias
from wordvec_cli.api.vectors import Vectors, save_vectors
from wordvec_cli.core.messages import OptionError, WordvecError
from wordvec_cli.core.options.fairness import AxisOptions, BiasOptions, DebiasOptions
from wordvec_cli.formats.axes import read_axis_lists, read_weat_tests

GROUPS = {"x": ["x0", "x1", "x2"], "y": ["y0", "y1", "y2"], "z": ["z0", "z1", "z2"]}
FAITHS = {"x": ["rabbi", "synagogue"], "y": ["priest", "church"], "z": ["imam", "mosque"]}


def three_groups(groups=GROUPS, count=300, further=()):
    """The groups lie round coordinates 0 and 1. Each of the `further` words is near the last group's last."""
    random = np.random.default_rng(5)
    shared = random.standard_normal((len(groups["x"]), 12)) * (np.arange(12) > 1)
    own = np.vstack([shared] * 3) + 0.1 * random.standard_normal((3 * len(shared), 12))
    own[:, :2] += np.repeat([[4, 0], [-2, 3.5], [-2, -3.5]], len(shared), axis=0)
    near = own[-1] + 0.1 * random.standard_normal((len(further), 12))
    words = [*(word for column in groups.values() for word in column), *further]
    matrix = np.vstack([own, near, random.standard_normal((count, 12))])
    return Vectors(words + [f"w{row}" for row in range(count)], matrix)


def test_hard_follows_manzini_et_al():
    vectors = three_groups()
    rows = units(vectors.matrix)
    sets = rows[:9].reshape(3, 3, -1).swapaxes(0, 1)
    means = sets.mean(axis=1, keepdims=True)
    basis = np.linalg.svd((sets - means).reshape(9, -1))[2][:2]
    onto = basis.T @ basis
    shared = means - means @ onto
    equalized = shared + np.sqrt(1 - np.square(shared).sum(-1, keepdims=True)) * units((sets - means) @ onto)
    new = debias(vectors, options=DebiasOptions(groups=GROUPS)).vectors.matrix
    assert np.allclose(new[9:], units(rows[9:] - rows[9:] @ onto), atol=1e-5)
    assert np.allclose(new[:9], equalized.swapaxes(0, 1).reshape(9, -1), atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_takes_groups(method):
    result = debias(three_groups(), options=DebiasOptions(groups=GROUPS, method=method))
    assert result.direction.groups == ["x", "y", "z"]
    assert result.direct_bias_after < (0.7 if method == "soft" else 1e-5) * result.direct_bias_before


def test_the_report_gives_the_mean_average_cosine_and_each_group_s_nearest():
    vectors = three_groups(further=["near-z"])
    after = debias(vectors, options=DebiasOptions(groups=GROUPS)).vectors
    report = measure_bias(vectors, after, plot=True, options=BiasOptions(groups=GROUPS, words=["w1", "w2"]))
    distances = 1 - units(vectors.matrix[:9]) @ units(vectors[["w1", "w2"]]).T
    assert report.mac.before == pytest.approx(distances.mean(), abs=1e-6)
    assert [group.name for group in report.groups] == ["x", "y", "z"]
    assert next(iter(report.groups[2].nearest)) == "near-z"
    probes = report.probes
    assert probes.chance == 1 / 3 and probes.linear.before > 0.9 and probes.linear.after < 0.5
    assert "3-means" in report.figure.axes[1].get_title()


@pytest.mark.parametrize("command", [("debias", "--method", "transport"), ("debias",), ("bias", "--json")])
def test_two_columns_are_pairs(wordvec, folder, command):
    save_vectors(planted(60), "v.txt")
    (folder / "g.txt").write_bytes(b"female male\n" + PAIRS)
    by_groups = wordvec(*command, "v.txt", "--groups", "g.txt").ok()
    assert "header names the groups 'female', 'male'" in by_groups.err
    assert by_groups.out == wordvec(*command, "v.txt", "--pairs", "p.txt").ok().out


def test_a_group_that_the_vectors_lack_is_left_out(caplog):
    lacking = GROUPS | {"z": ["no", "nor", "neither"]}
    pairs = list(zip(GROUPS["x"], GROUPS["y"], strict=True))
    new = debias(three_groups(), options=DebiasOptions(groups=lacking)).vectors
    assert "no word in the vectors: z" in caplog.text
    assert np.array_equal(
        new.matrix, debias(three_groups(), options=DebiasOptions(pairs=pairs)).vectors.matrix
    )


def test_too_few_components_merge_no_words(caplog):
    new = debias(three_groups(), options=DebiasOptions(groups=GROUPS, components=1)).vectors
    assert np.allclose(new.matrix[:9], units(three_groups().matrix[:9]), atol=1e-6)
    assert "would merge" in caplog.text


def test_mixed_up_lists_are_refused():
    with pytest.raises(OptionError, match="one of them"):
        DebiasOptions(pairs="p.txt", groups="p.txt")
    with pytest.raises(WordvecError, match="header must name the groups"):
        debias(three_groups(), options=DebiasOptions(groups=GROUPS, equalize=[("w1", "w2"), ("w3", "w4")]))


def test_a_keep_list_saves_the_words_that_the_warning_names(caplog):
    vectors = three_groups(FAITHS, further=["mosques"])

    def nearness(**options):
        new = debias(vectors, options=DebiasOptions(**options)).vectors
        return new["mosques"] @ new["mosque"]

    assert nearness(axis="religion") > 0.95 and "at risk" not in caplog.text
    assert nearness(groups=FAITHS, keep=["mosques"]) > 0.95 and "at risk" not in caplog.text
    assert nearness(groups=FAITHS) < 0.7
    at_risk = caplog.text.partition("most at risk: ")[2].split(", ")[:3]
    assert at_risk[2] == "mosques" and vectors[at_risk[0]][0] > 0 and vectors[at_risk[1]][1] > 0


@pytest.mark.parametrize(
    ("axis", "groups", "kept", "tests"),
    [("race", 3, "Africans", 3), ("religion", 3, "mosques", 2), ("age", 2, "teenagers", 1)],
)
def test_each_built_in_axis_has_its_own_lists_and_tests(axis, groups, kept, tests):
    (lists,) = read_axis_lists(AxisOptions(axis=axis))
    assert {len(pair) for pair in (*lists.pairs, *lists.equalize)} == {groups}
    assert kept in lists.keep
    assert [test.name.startswith(axis) for test in read_weat_tests(axis, [])] == [True] * tests


def test_japanese_vectors_get_the_japanese_lists(wordvec):
    save_vectors(planted(20, names=["彼女", "彼", "女", "男", "she", "he"]), "v.txt")
    assert json.loads(wordvec("bias", "v.txt", "--json").ok().out)["direction"]["positive"] == "彼女"
    assert wordvec("debias", "v.txt").out == wordvec("debias", "v.txt", "--axis", "gender-ja").ok().out
    save_vectors(planted(20, names=["女", "男", "少女", "少年"]), "chinese.txt")
    wordvec("debias", "chinese.txt").failed("--axis")


def test_rows_that_share_a_word_are_named(caplog):
    shared = GROUPS | {"z": ["z0", "z1", "z1"]}
    assert debias(three_groups(), options=DebiasOptions(groups=shared)).equalized == 6
    assert "repeat a word, which can have only one partner: x2/y2/z1" in caplog.text


def test_a_first_row_from_python_is_not_taken_for_a_header_in_silence(caplog):
    result = debias(three_groups(), options=DebiasOptions(groups=[["x0", "y0", "z0"], ["x1", "y1", "z1"]]))
    (warning,) = (
        one.message for one in caplog.records if "first row" in one.message and one.levelname == "WARNING"
    )
    assert "'x0', 'y0', 'z0'" in warning and result.direction.pairs_used == 1
