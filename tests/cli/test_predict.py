import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open
from scipy.stats import binomtest

from tests.analysis.samples import random_vectors
from wordvec_cli import api
from wordvec_cli.api.queries import predict, predictor
from wordvec_cli.core.vectors import Contexts
from wordvec_cli.text.held_out import hide_tokens

INPUTS, OUTPUTS = np.random.default_rng(2).standard_normal((2, 150, 8), np.float32)
COUNTS = np.arange(150, 0, -1)
BIASES = np.column_stack([np.zeros(150), 0.75 * np.log(COUNTS)]).astype(np.float32)
PLAIN = replace(random_vectors(150), counts=COUNTS)
MODEL = replace(PLAIN, contexts=Contexts(INPUTS, OUTPUTS, BIASES))


@pytest.fixture(autouse=True)
def files(folder):
    MODEL.save("m.safetensors")
    PLAIN.save("p.safetensors")


def words_of(answers):
    return [word for word, _ in answers]


def test_popularity_0_is_gensims_predict_output_word():
    theirs = pytest.importorskip("gensim.models").Word2Vec(vector_size=8)
    theirs.wv.add_vectors(MODEL.words, INPUTS)
    theirs.syn1neg = OUTPUTS
    options = api.PredictOptions(popularity=0, keep_query_words=True)
    ours, expected = predict(MODEL, ["w3", "w9"], options=options), theirs.predict_output_word(["w3", "w9"])
    assert words_of(ours) == words_of(expected)
    assert dict(ours) == pytest.approx(dict(expected), rel=1e-5)


def test_it_adds_the_popularity_and_leaves_the_query_out(wordvec):
    chances = np.exp(OUTPUTS @ INPUTS[[3, 9]].mean(axis=0)) * COUNTS**0.75
    chances /= chances.sum()
    expected = [f"w{row}\t{chances[row]:.4f}" for row in np.argsort(-chances) if row not in (3, 9)]
    assert (
        wordvec("predict", "m.safetensors", "w3", "w9", "w3", "-n", "200").out.decode().splitlines()
        == expected
    )


def test_a_batch_goes_on_after_an_unknown_word(wordvec):
    result = wordvec("predict", "m.safetensors", "--json", stdin=b"w1 w2\nw1 W2\nw7\n")
    assert (result.status, "line 2" in result.err, "did you mean 'w2'" in result.err) == (1, True, True)
    found = [
        [one["word"] for one in json.loads(line)["answers"]] for line in result.out.decode().splitlines()
    ]
    assert found == [words_of(predict(MODEL, query)) for query in (["w1", "w2"], "w7")]
    assert predictor(MODEL).predict_each(MODEL.words) == [predict(MODEL, word) for word in MODEL]


@pytest.mark.parametrize("command", ["predict", "neighbors"])
def test_among_keeps_the_scores_of_the_listed_words(wordvec, command):
    Path("stock.txt").write_text("w140\nw3\nw20\nnope\nw5\n")
    every = wordvec(command, "m.safetensors", "w3", "-n", "200").out.decode().splitlines()
    result = wordvec(command, "m.safetensors", "w3", "--among", "stock.txt")
    assert result.out.decode().splitlines() == [
        line for line in every if line.split()[0] in ("w140", "w20", "w5")
    ]
    assert "stock.txt: 4 of 5 words found; missing: 'nope'" in result.err
    assert (
        wordvec(command, "m.safetensors", "w3", "--among", "stock.txt", "--top", "9").out.decode()[:3]
        == "w5\t"
    )
    for among in ({"w5", "w20", "w140"}, "stock.txt"):
        assert words_of(getattr(api, command)(MODEL, "w3", among=among)) == result.out.decode().split()[::2]


def test_among_still_takes_other_vectors():
    for among in (PLAIN, "p.safetensors"):
        assert api.neighbors(MODEL, "w3", among=among)[0].word == "w3"
    assert words_of(api.neighbors(MODEL, "w3", other=PLAIN, among=["w4", "w3"])) == ["w3", "w4"]


def test_vectors_without_contexts_name_the_flag(wordvec):
    for arguments in (("predict", "p.safetensors", "w1"), ("convert", "p.safetensors", "--part", "inputs")):
        result = wordvec(*arguments)
        assert (result.status, "--keep-contexts" in result.err) == (1, True)


def test_only_files_with_contexts_get_the_new_version():
    versions = [safe_open(f"{name}.safetensors", "np").metadata()["format_version"] for name in "mp"]
    assert versions == ["3", "2"]


def test_convert_writes_either_part_alone(wordvec):
    for part, matrix in (("inputs", INPUTS), ("contexts", OUTPUTS)):
        wordvec("convert", "m.safetensors", "--part", part, "-o", "part.bin")
        assert np.array_equal(api.load_vectors("part.bin").matrix, matrix)


@pytest.mark.parametrize("options", [("--top", "99"), ("--words", "w.txt"), ("--dtype", "int8")])
def test_contexts_follow_their_words_through_convert(wordvec, options):
    Path("w.txt").write_text("w8\nw2\n")
    wordvec("convert", "m.safetensors", *options, "-o", "o.safetensors")
    kept = api.load_vectors("o.safetensors")
    for ours, whole in zip(kept.contexts, MODEL.contexts, strict=True):
        assert ours[:] == pytest.approx(whole[[MODEL.index[word] for word in kept]], abs=0.02)


def test_contexts_follow_their_words_through_replace_and_align():
    loaded = api.load_vectors("m.safetensors")
    flipped = replace(loaded, words=loaded.words[::-1], matrix=loaded.matrix[::-1])
    aligned = api.align_vectors(MODEL, replace(PLAIN, matrix=PLAIN.matrix[:, ::-1])).vectors
    for vectors in (flipped, aligned):
        assert dict(predict(vectors, "w3")) == pytest.approx(dict(predict(MODEL, "w3")), rel=1e-4)


@pytest.mark.parametrize("options", [("-o", "o.txt"), ("--dim", "4", "-o", "o.safetensors")])
def test_dropped_contexts_are_named(wordvec, options):
    assert "left out the context vectors" in wordvec("convert", "m.safetensors", *options).err
    assert api.load_vectors(options[-1]).contexts is None


def test_lines_are_whole_across_blocks():
    blocks = [[4, 4, -1, 1], [2], [3, 1, -1, 7, 8, -1]]
    assert [sorted(line) for line in hide_tokens(map(np.array, blocks))] == [[1, 2, 3], [7, 8]]


@pytest.mark.parametrize(("vectors", "guess"), [(MODEL, predict), (PLAIN, api.neighbors)])
def test_held_out_rates_are_those_of_the_queries(monkeypatch, vectors, guess):
    random = np.random.default_rng(3)
    lines = [[f"w{row}" for row in random.choice(160, 4, replace=False)] for _ in range(200)]
    words, asked = api.count_words(lines, min_count=1).words, []
    monkeypatch.setattr(
        "wordvec_cli.text.held_out.hide_tokens",
        lambda blocks: (asked.append([words[at] for at in ids]) or ids for ids in hide_tokens(blocks)),
    )
    result = api.evaluate(vectors, held_out=iter(lines))
    assert list(map(sorted, asked)) == list(map(sorted, lines))
    known = [
        (first, [word for word in rest if word in vectors])
        for first, *rest in asked
        if first in vectors and any(map(vectors.__contains__, rest))
    ]
    for section, lowest in (("all", 0), ("rare", 100)):
        cases = [(hidden, rest) for hidden, rest in known if vectors.index[hidden] >= lowest]
        right = sum(hidden in words_of(guess(vectors, rest)) for hidden, rest in cases)
        rate, interval = result.held_out[section], binomtest(right, len(cases)).proportion_ci(method="wilson")
        assert (rate.right, rate.answered) == (right, len(cases))
        assert (rate.low, rate.high) == pytest.approx(tuple(interval), abs=1e-6)
        common = sum(hidden in [word for word in vectors if word not in rest][:10] for hidden, rest in cases)
        assert result.commonest[section].right == common
    assert result.held_out["all"].skipped == 200 - len(known) > 0
    strict = api.evaluate(vectors, held_out=lines, unknown="wrong").held_out["all"]
    assert strict.hit_rate == result.held_out["all"].right / 200


def test_held_out_compares_files_on_one_reading_of_a_table(wordvec):
    rows = "".join(f"{row % 30},w{row}\n" for row in range(90)).encode()
    table = ("--held-out", "-", "--input-format", "csv", "--field", "item", "--group-by", "order")
    result = wordvec("evaluate", "m.safetensors", "p.safetensors", *table, stdin=b"order,item\n" + rows)
    header, ours, commonest, *rare = (line.split("\t") for line in result.out.decode().splitlines())
    assert header[5:9] + header[12:13] == ["m.safetensors", "low", "high", "coverage", "p.safetensors"]
    assert (ours[:3], ours[10], ours[17]) == (["held-out", "all", "hit_rate"], "30", "30")
    assert (commonest[5:12], len(rare)) == (commonest[12:], 2)
    assert "p.safetensors: has no context vectors" in result.err


def test_grouped_cells_stay_whole_for_vectors_trained_on_lists():
    vectors = api.Vectors(["red jam", "tea"], np.eye(2), meta={"tokenizer": {"tokenizer": "whitespace"}})
    orders = pd.DataFrame({"order": [1, 1], "item": vectors.words})
    assert api.evaluate(vectors, held_out=orders, field="item", group_by="order").held_out["all"].right == 1


def test_evaluate_points_to_held_out_and_explains_lines_that_ask_nothing(wordvec):
    assert "--held-out" in wordvec("evaluate", "m.safetensors").err
    result = wordvec("evaluate", "m.safetensors", "--held-out", "-", stdin=b"w1\nw2 w2\n")
    assert (result.status, "no line has two different words" in result.err) == (1, True)


def test_an_evaluation_is_a_table():
    result = api.evaluate(MODEL, analogies=[("w1", "w2", "w3", "w4")], held_out=[["w1", "w2"]])
    frame = pd.DataFrame(result).set_index(["set", "section", "measure"])
    assert frame.score["questions", "all", "accuracy"] == result.analogies["questions"].accuracy
    assert frame.score["held-out", "all", "commonest"] == 1
