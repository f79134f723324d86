import json

import numpy as np
import pytest

from tests.fairness.samples import METHODS, PAIRS, SMALL, planted, units
from wordvec_cli.api.bias import debias
from wordvec_cli.api.vectors import Vectors, load_vectors, save_vectors
from wordvec_cli.core.messages import OptionError
from wordvec_cli.core.options.fairness import DebiasOptions
from wordvec_cli.core.vectors import Subwords
from wordvec_cli.fairness import removal

ENGLISH = ["she", "he", "woman", "man", "grandmother", "grandfather", "queen", "king", "mary", "john"]


def near(*values):
    return pytest.approx(values, abs=1e-3)


@pytest.fixture
def debiased(wordvec, folder):
    """Debias `d.txt` with the pairs given, and return the new rows and the notes."""

    def run(*arguments, pairs=PAIRS):
        (folder / "p.txt").write_bytes(pairs)
        outcome = wordvec("debias", "d.txt", "--pairs", "p.txt", "-o", "out.txt", *arguments).ok()
        vectors = load_vectors("out.txt")
        return {word: tuple(vectors[word]) for word in vectors.words}, outcome.err

    return run


@pytest.mark.parametrize("direction", ["pca", "mean"])
@pytest.mark.parametrize(
    "pairs", [PAIRS, b"f1 m1\nf2 m2\n", b"f3 m3\n", b'\xef\xbb\xbf"f1";"m1"\r\n\r\nf2;m2']
)
def test_the_projection_is_removed_and_the_order_kept(debiased, pairs, direction):
    rows, _ = debiased("--direction", direction, pairs=pairs)
    assert rows["job"] == near(0, 0, 1)
    assert list(rows) == [line.split()[0] for line in SMALL.decode().splitlines()]


def test_it_says_what_it_did(debiased):
    _, notes = debiased()
    for fact in (
        "3 of 3 pairs used",
        "82.0% of",
        "3 neutralized, 6 equalized",
        "0.4667 before, 0.0000 after",
    ):
        assert fact in notes


def test_equalized_words_are_equally_near_a_neutral_one(debiased, folder):
    (folder / "e.txt").write_text("q k\nk q\n")
    rows, notes = debiased("--equalize", "e.txt")
    assert (rows["q"], rows["k"]) == (near(0.812, 0.3, 0.5), near(-0.812, 0.3, 0.5))
    assert np.dot(rows["q"], rows["job"]) == pytest.approx(np.dot(rows["k"], rows["job"]))
    assert rows["f1"] == near(0.8, 0.6, 0)
    assert "warning" not in notes


def test_pairs_that_cannot_be_equalized_are_reported(debiased, folder):
    (folder / "e.txt").write_text("q f1\nq k\nx y\n")
    rows, notes = debiased("--equalize", "e.txt")
    assert rows["q"] == near(0.8, 0.6, 0)
    for warning in ("lean alike: q/f1", "repeat a word", "missing: x, y"):
        assert warning in notes


def test_a_missing_pair_is_left_out_with_one_warning(debiased):
    rows, notes = debiased(pairs=PAIRS + b"f9 m1\n")
    (warning,) = [line for line in notes.splitlines() if "warning" in line]
    assert "f9" in warning and "3 of 4 pairs used" in warning
    assert rows == debiased()[0]


@pytest.mark.parametrize("method", METHODS)
def test_zero_vectors_and_the_direction_itself_become_zero(debiased, folder, method):
    (folder / "d.txt").write_bytes(SMALL + b"z 0 0 0\ng 5 0 0\n")
    rows, notes = debiased("--method", method)
    assert rows["z"] == rows["g"] == (0, 0, 0)
    assert rows["job"] == near(0, 0, 1)
    assert "bias direction: g\n" in notes
    assert ("needs 20 neutral words" in notes) == (method != "hard")


def test_keep_overrules_equalizing_and_norms_can_be_kept(debiased, folder):
    (folder / "k.txt").write_text("q\nf1\n#nope\n")
    rows, notes = debiased("--keep", "k.txt", "--keep-norms")
    assert (rows["q"], rows["f1"], rows["m1"]) == ((4, 3, 0), (4, 3, 0), (-4, 0, 3))
    assert rows["job"] == near(0, 0, 5)
    assert "missing: #nope" in notes


def test_a_line_of_a_keep_list_is_one_entry(debiased):
    assert "0 of 3 words found; missing: f1 m1" in debiased("--keep", "p.txt")[1]


def test_a_subspace_of_several_components_is_removed(debiased, folder):
    (folder / "d.txt").write_bytes(SMALL + b"x 1 2 0\n")
    rows, _ = debiased("--components", "2")
    assert rows["x"] == near(0, 0.7071, 0.7071)


@pytest.mark.parametrize(
    ("pairs", "arguments", "mentions", "status"),
    [
        (b"f9 m9\n", [], ["p.txt", "f9, m9"], 1),
        (b"f1 q\n", [], ["p.txt", "no direction"], 1),
        (b"f1 m1\nm1 f1\n", ["--direction", "mean"], ["p.txt", "no direction"], 1),
        (b"f1 m1\n", ["--components", "2"], ["p.txt", "--components"], 1),
        (PAIRS, ["--components", "3"], ["d.txt", "--components"], 1),
        (SMALL, [], ["p.txt", "line 1"], 1),
        (PAIRS, ["--keep", "absent.txt"], ["absent.txt"], 1),
        (PAIRS, ["--components", "2", "--direction", "mean"], ["--components"], 2),
        (PAIRS, ["--equalize", "p.txt", "--method", "leace"], ["--method hard"], 2),
        (PAIRS, ["--keep", "-", "--words", "-"], ["standard input"], 2),
    ],
)
def test_bad_input_changes_no_output(wordvec, folder, pairs, arguments, mentions, status):
    (folder / "p.txt").write_bytes(pairs)
    (folder / "out.txt").write_text("old")
    wordvec("debias", "d.txt", "--pairs", "p.txt", "-o", "out.txt", *arguments).failed(
        *mentions, status=status
    )
    assert (folder / "out.txt").read_text() == "old"


def test_vectors_in_another_language_point_to_the_options(wordvec):
    wordvec("debias", "d.txt").failed("she, he", "--pairs", "--axis")


@pytest.mark.parametrize(
    ("axis", "names"),
    [(None, ENGLISH), ("gender-ja", ["彼女", "彼", "女", "男", "祖母", "祖父", "女王", "国王"])],
)
def test_built_in_lists_equalize_and_keep(axis, names):
    result = debias(planted(50, names=names), options=DebiasOptions(axis=axis))
    new = result.vectors
    assert new["w7"] @ new[names[4]] == pytest.approx(new["w7"] @ new[names[5]], abs=1e-6)
    assert new[names[6]][0] > 0.3
    assert (result.neutralized, result.equalized) == (50, 8)


@pytest.mark.parametrize(("pair", "kept"), [("she he", True), ("w1 w2", False)])
def test_an_axis_lends_its_lists_only_to_pairs_of_its_own_words(folder, pair, kept):
    (folder / "p.txt").write_text(pair)
    vectors = planted(50, names=ENGLISH)
    new = debias(vectors, options=DebiasOptions(pairs=folder / "p.txt", method="leace")).vectors
    assert np.allclose(new["queen"], units(vectors["queen"]), atol=1e-6) == kept


def test_the_description_stays_and_biased_ngrams_go(wordvec, folder):
    old = planted(50)
    ngrams = Subwords(3, 4, old.matrix[:10])
    save_vectors(Vectors(old.words, old.matrix, ngrams, meta={"origin": "here"}), "v.safetensors")
    notes = wordvec("debias", "v.safetensors", "--pairs", "p.txt", "-o", "v.safetensors").ok().err
    new = load_vectors("v.safetensors")
    assert new.subwords is None and "n-grams" in notes
    assert new.meta["origin"] == "here" and new.meta["debias"]["method"] == "hard"


def test_keep_finds_a_word_as_the_tokeniser_spells_it():
    old, meta = planted(50), {"tokenizer": {"tokenizer": "words", "lowercase": True}}
    vectors = Vectors([*old.words[:-1], "don't"], old.matrix, meta=meta)
    result = debias(vectors, options=DebiasOptions(pairs="p.txt", keep=["Don’t"]))
    assert result.kept == 1 and np.allclose(result.vectors["don't"], units(old.matrix[-1]))


def test_the_flag_offers_every_method():
    (method,) = (spec for spec in DebiasOptions.specs() if spec.name == "method")
    assert list(method.choices) == list(removal.METHODS) == METHODS


def test_a_pipe_gives_what_a_file_gives(wordvec, folder):
    wordvec("debias", "d.txt", "--pairs", "p.txt", "-o", "out.txt").ok()
    piped = wordvec("debias", "-", "--pairs", "p.txt", "-q", stdin=SMALL).ok()
    assert (piped.out, piped.err) == ((folder / "out.txt").read_bytes(), "")
    assert json.loads((folder / "out.txt.meta.json").read_text())["debias"]["pairs"] == "p.txt"


def test_a_second_run_adds_to_the_record(wordvec, folder):
    for method in ("hard", "leace", "soft"):
        wordvec("debias", "d.txt", "--pairs", "p.txt", "--method", method, "-o", "d.txt").ok()
    record = load_vectors("d.txt").meta["debias"]
    assert [run["method"] for run in (*record["earlier"], record)] == ["hard", "leace", "soft"]


@pytest.mark.parametrize(
    "pairs",
    ["word1,word2\nshe,he\nwoman,man\n", '[["she", "he"], ["woman", "man"]]', "F,M\nshe,he\nwoman,man\n"],
)
def test_a_header_or_json_changes_no_vector(folder, pairs):
    (folder / "p.txt").write_text(pairs)
    vectors, clean = (
        planted(50, names=ENGLISH),
        DebiasOptions(pairs=zip(ENGLISH[:4:2], ENGLISH[1:4:2], strict=True)),
    )
    new = debias(vectors, options=DebiasOptions(pairs="p.txt")).vectors
    assert np.array_equal(new.matrix, debias(vectors, options=clean).vectors.matrix)


def test_lists_may_be_python_values(folder):
    old = planted(50)
    options = DebiasOptions(pairs=np.array([["f1", "m1"]]), keep={"w1"}, equalize=np.array([["w2", "w3"]]))
    result = debias(Vectors(old.words, old.matrix, counts=np.arange(56)), "out.safetensors", options=options)
    assert (result.kept, result.equalized) == (3, 2)
    assert load_vectors("out.safetensors").counts.tolist() == list(range(56))
    with pytest.raises(OptionError, match="keep must be a file's path, or its entries"):
        DebiasOptions(keep=5)


@pytest.mark.parametrize(
    "arguments",
    [
        ("debias", "-o", "p.txt"),
        ("debias", "--keep", "k.words.txt", "-o", "k.npy"),
        ("bias", "-o", "d.txt"),
        ("bias", "--plot", "p.txt"),
        ("bias", "--scores", "k.words.txt", "-o", "./k.words.txt"),
    ],
)
def test_no_output_replaces_an_input(wordvec, folder, arguments):
    (folder / "k.words.txt").write_text("q\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    wordvec(*arguments, "d.txt", "--pairs", "p.txt").failed("also the input", status=2)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_messages_cut_and_escape_a_user_s_words(debiased):
    _, notes = debiased(pairs=PAIRS + b"\x1b[2J" + b"x" * 5000 + b" m1\n")
    assert "\x1b" not in notes and max(map(len, notes.splitlines())) < 200
