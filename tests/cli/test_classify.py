import csv
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from wordvec_cli import api
from wordvec_cli.documents import fitting
from wordvec_cli.kernels.text.bags import SLOT_BITS, Bags, find_pairs, weigh_terms
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN
from wordvec_cli.text import blocks

pytestmark = pytest.mark.usefixtures("folder")

TOPICS = ["food", "law", "=sport"]
FLAGS = ["--field", "text", "--label", "topic"]


def texts(count, seed=0):
    """Each topic has 60 words of its own, so a few labelled rows show only some of them."""
    random = np.random.default_rng(seed)
    for row in range(count):
        topic = TOPICS[row % 3]
        yield topic, "The " + " ".join(f"{topic[-3:]}{word}" for word in random.integers(60, size=4)) + "."


def table(rows, name="t.csv"):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows(
            [("key", "topic", "text"), *((f"r{at}", *row) for at, row in enumerate(rows))]
        )
    return name


def printed(outcome):
    header, *rows = (line.split("\t") for line in outcome.ok().text.splitlines())
    assert header == ["id", "label", "probability"]
    return rows


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Only a pronoun tells a nurse from a pilot, and only the order of two words a bite from news."""
    rows = [
        ("nurse", "she works"),
        ("pilot", "he works"),
        ("bite", "dog bites man"),
        ("news", "man bites dog"),
    ]
    path = tmp_path_factory.mktemp("model") / "model"
    api.classify(pd.DataFrame(rows * 5, columns=["topic", "text"]), field="text", label="topic", save=path)
    return path


def test_unlabelled_rows_teach_words_that_no_labelled_row_has(wordvec):
    rows = list(texts(3000))
    table((topic if at < 18 else "", text) for at, (topic, text) in enumerate(rows))
    outcome = wordvec("classify", "t.csv", *FLAGS, "--id", "key", "--save", "m1", "--threads", 1)
    found = printed(outcome)
    assert [row[0] for row in found] == [f"r{at}" for at in range(18, 3000)]
    assert np.mean([row[1] == topic for row, (topic, _) in zip(found, rows[18:], strict=True)]) > 0.95
    for method in ("words and vectors", "words alone", "commonest label"):
        assert method in outcome.err
    assert "warning" not in outcome.err
    again = wordvec("classify", "t.csv", *FLAGS, "--id", "key", "--save", "m3", "--threads", 3)
    assert (again.out, Path("m3").read_bytes()) == (outcome.out, Path("m1").read_bytes())
    assert (
        printed(wordvec("classify", "t.csv", "--field", "text", "--id", "key", "--model", "m1"))[18:] == found
    )
    wordvec("classify", "-", "--model", "m1", "-o", "out.csv", stdin=b"ort1 ort2\n").ok()
    assert Path("out.csv").read_text().startswith("id,label,probability\n1,'=sport,")


def test_given_vectors_bring_words_that_the_table_lacks():
    words = ["bread", "rice", "soup", "pasta", "court", "judge", "jury", "lawyer"]
    vectors = api.Vectors(words, np.repeat(np.eye(2), 4, axis=0), counts=np.ones(8, int))
    frame = pd.DataFrame({"text": words[:3] + words[4:7], "topic": ["food"] * 3 + ["law"] * 3})
    learnt = api.classify(frame, field="text", label="topic", vectors=vectors)
    assert learnt.rows == []
    rows = api.classify(pd.Series(["Lawyer!", "some pasta"]), model=learnt.model).rows
    assert list(pd.DataFrame(rows).label) == ["law", "food"]


def test_fasttext_lines_from_a_pipe(wordvec):
    lines = (
        b"__label__a red apple\nred plum __label__a\n__label__b blue sea\n__label__b blue sky\nred\n\nblue"
    )
    rows = printed(wordvec("classify", "-", "--save", "m", stdin=lines))
    assert [row[0] for row in rows] == ["5", "6", "7"]
    assert (rows[0][1], rows[2][1]) == ("a", "b")
    assert not any("label" in word for word in api.classify([["red"]], model="m").model.terms.words)
    wordvec("classify", "-", stdin=lines + b"\n__label__a __label__b x\n").failed("line 8", "several labels")


def test_a_document_gets_one_label_however_blocks_cut_it(wordvec, model, monkeypatch):
    table([("", "man bites dog"), ("", "x\ny\nshe works\n" * 9), ("", ""), ("", "dog bites man")])
    whole = printed(wordvec("classify", "t.csv", "--field", "text", "--model", model))
    assert [whole[at][1] for at in (0, 1, 3)] == ["news", "nurse", "bite"]
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 16)
    assert printed(wordvec("classify", "t.csv", "--field", "text", "--model", model)) == whole


def test_in_a_folder_each_file_is_a_document(wordvec, model):
    Path("d").mkdir()
    Path("d/a.txt").write_text("Today\nshe works\n")
    assert [row[:2] for row in printed(wordvec("classify", "d", "--model", model))] == [["d/a.txt", "nurse"]]


def test_check_counts_the_labels_that_flip(wordvec, model):
    text = b"She works\nhe works\ndog bites man and her\nworks\n"
    outcome = wordvec("classify", "-", "--model", model, "--check", "gender", "--json", stdin=text).ok()
    check = json.loads(outcome.text)["check"]
    assert (check["texts"], check["flipped"]) == (3, 2)
    assert check["examples"][0] == {
        "id": "1",
        "label": "nurse",
        "swapped_label": "pilot",
        "text": "She works",
    }
    assert "2 of the 3 texts" in outcome.err
    own = api.classify([["dog", "bites", "man"], ["she"]], model=model, check=[("dog", "man")]).check
    assert (own.texts, own.flipped) == (1, 1)
    wordvec("classify", "-", "--model", model, "--check", "gendre").failed("--check", "gender", status=2)


def test_random_labels_are_admitted_to_and_get_low_probabilities(wordvec):
    labels = np.random.default_rng(0).permutation(["a"] * 70 + ["b"] * 30).tolist() + [""] * 30
    table((label, text) for label, (_, text) in zip(labels, texts(130), strict=True))
    outcome = wordvec("classify", "t.csv", *FLAGS)
    assert "is no better than always guessing the commonest label" in outcome.err
    assert 0.5 < np.mean([float(row[2]) for row in printed(outcome)]) < 0.8


@pytest.mark.parametrize(
    ("labels", "message"),
    [("", "no row has a label"), ("aaa", "the only label is 'a'"), ("aab", "a single row has the label 'b'")],
)
def test_too_few_labels(wordvec, labels, message):
    wordvec("classify", table((label, "x y") for label in [*labels, ""]), *FLAGS).failed("t.csv", message)


def test_a_label_with_one_row_is_named(wordvec):
    outcome = wordvec("classify", table((label, f"{label} x") for label in "aabbc "), *FLAGS)
    assert "warning: t.csv: a single row has the label 'c'" in outcome.err
    assert len(printed(outcome)) == 1


def test_a_model_file_is_described_and_checked(wordvec, model):
    facts, data = api.describe_file(model), model.read_bytes()
    assert (facts["kind"], facts["labels"]) == ("classifier", ["bite", "news", "nurse", "pilot"])
    for content, message in [
        (data[:-1], "damaged"),
        (data[:-60] + bytes([data[-60] ^ 1]) + data[-59:], "damaged"),
        (data.replace(b'"format_version":"1"', b'"format_version":"2"'), "newer wordvec"),
        (b"a 1 0\n", "not a wordvec classifier"),
    ]:
        Path("m").write_bytes(content)
        wordvec("classify", "-", "--model", "m", stdin=b"x\n").failed("m: ", message)
    wordvec("classify", "-", "--model", model, "--label", "x").failed("--model", status=2)
    wordvec("classify", table([]), *FLAGS, "--save", "t.csv").failed("also the input", status=2)


def test_the_kernel_agrees_with_plain_python():
    random, words = np.random.default_rng(0), 6
    documents = [
        [*random.integers(min(UNKNOWN, LINE_END), words, size).tolist(), LINE_END] for size in (40, 0, 9)
    ]
    pair_terms = random.integers(words - 3, words + 9, 1 << SLOT_BITS, np.int32)
    pair_terms[pair_terms < words] = -1
    idf, ids = random.random(words + 9, np.float32), np.concatenate(documents, dtype=np.int32)
    bags = Bags(np.empty(4, np.int64), np.empty(2 * len(ids), np.int32), np.empty(2 * len(ids), np.float32))
    find_pairs(ids, pair_terms, bags.rows)
    weigh_terms(np.cumsum([*map(len, documents)]) - 1, idf, np.int32([0] * len(idf) + [1]), bags)
    for number, document in enumerate(documents):
        pairs = [
            (a, b) for a, b in zip([LINE_END, *document], document, strict=False) if b >= 0 and a != UNKNOWN
        ]
        slots = [((a + 2) << 32 | b) * 0x9E3779B97F4A7C15 % 2**64 >> 64 - SLOT_BITS for a, b in pairs]
        counts = Counter(term for term in [*document, *pair_terms[slots].tolist()] if term >= 0)
        weights = np.array([(1 + np.log(count)) * idf[term] for term, count in counts.items()])
        part = slice(*bags.starts[number : number + 2])
        expected = dict(zip(counts, weights / np.linalg.norm(weights), strict=True))
        assert dict(zip(bags.rows[part].tolist(), bags.weights[part], strict=True)) == pytest.approx(expected)


def test_scores_agree_with_scikit_learn_and_sharpness_finds_the_true_scale():
    random = np.random.default_rng(0)
    margins = random.normal(size=(3000, 4))
    truth, guesses = (3 * margins + random.gumbel(size=margins.shape)).argmax(axis=1), margins.argmax(axis=1)
    assert fitting._sharpness(margins, truth) == pytest.approx(3, rel=0.07)
    score = fitting._validation("x", truth, guesses)
    assert score.macro_f1 == pytest.approx(f1_score(truth, guesses, average="macro"), abs=1e-4)
    margin = 1.96 * np.sqrt(score.accuracy * (1 - score.accuracy) / 3000)
    assert score.accuracy_high - score.accuracy_low == pytest.approx(2 * margin, rel=0.01)
    assert score.macro_f1_high - score.macro_f1_low == pytest.approx(2 * margin, rel=0.2)
