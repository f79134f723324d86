import numpy as np
import pytest

from tests.backends.contract import TRAINERS, interrupt, prepare
from tests.corpora import C, many_topics
from wordvec_cli import api

TEXT = many_topics(lines=4_000, topics=8, words=20, strays=0.2)
NEW = [f"t{topic}_5" for topic in range(8)]


@pytest.fixture
def old(folder):
    """Vectors of an odd scale, without `NEW`, and with a word that the corpus lacks."""
    lines, options = [line.split() for line in TEXT.decode().splitlines()], api.SgnsOptions(dim=12, sample=0)
    whole = api.train_sgns(lines, options)
    words = [word for word in whole.words if word not in NEW]
    api.Vectors([*words, "absent"], 40 * whole[[*words, "t3_0"]]).save("old.bin")
    return api.load_vectors("old.bin")


def topic_of_nearest(vectors, word):
    return vectors.most_similar(word, topn=1)[0][0].partition("_")[0].replace("absent", "t3")


@pytest.mark.parametrize("command", TRAINERS)
@pytest.mark.parametrize("flags", [["--freeze"], []], ids=["frozen", "moving"])
def test_new_words_join_the_old_space(wordvec, folder, old, command, flags):
    run = [*prepare(wordvec, folder, command, TEXT), "--init", "old.bin", *flags, "--digits", 9]
    saved = [*run, "--checkpoint", "state"]
    expected = wordvec(*run, "--threads", 1).ok().out
    interrupt(wordvec, saved, saves=1)
    assert wordvec(*saved, "--resume", "--threads", 3).ok().out == expected

    (folder / "v.txt").write_bytes(expected)
    vectors = api.load_vectors("v.txt")
    assert (vectors.words[: len(old)], sorted(vectors.words[len(old) :])) == (old.words, NEW)
    assert np.array_equal(vectors.matrix[: len(old)], old.matrix) is bool(flags)
    assert np.array_equal(vectors["absent"], old["absent"])
    assert [topic_of_nearest(vectors, word) for word in [*NEW, "absent"]] == [
        *(word[:2] for word in NEW),
        "t3",
    ]
    assert 0.5 < np.linalg.norm(vectors[NEW], axis=1).mean() / np.linalg.norm(old.matrix, axis=1).mean() < 2


def test_drift_sets_how_far_a_word_follows_the_corpus(old):
    lines = [line.replace("t1_0", "t2_19").split() for line in TEXT.decode().splitlines()]
    start, moves = old.similarity("t2_19", "t1_1"), []
    for drift in 0, 0.1, 1:
        vectors = api.train_sgns(lines, init=old, moving=api.InitOptions(drift=drift))
        moves.append(vectors.similarity("t2_19", "t1_1") - start)
    assert moves[0] == pytest.approx(0, abs=1e-6)
    assert 0.05 < moves[1] < moves[2]


def test_a_checkpoint_belongs_to_its_start(wordvec, folder, old):
    run = [*prepare(wordvec, folder, "train-sgns", TEXT), "--epochs", 1, "--checkpoint", "state", "--resume"]
    wordvec(*run, "--init", "old.bin").ok()
    api.Vectors(old.words, -old.matrix).save("other.bin")
    wordvec(*run, "--init", "other.bin").failed("state", "--init")
    wordvec(*run, "--init", "old.bin", "--freeze").failed("state", "--freeze")
    wordvec(*run, "--dim", 12).failed("state", "--init")


@pytest.mark.parametrize(
    ("flags", "status", "mention"),
    [
        (["--init", "v.txt", "--dim", 7], 2, "has 2 dimensions"),
        (["--init", "v.txt", "--dim", 100], 2, "has 2 dimensions"),
        (["--init", "v.txt", "--checkpoint", "v.txt"], 1, "v.txt"),
        (["--freeze"], 2, "--init"),
        (["--init", "v.txt"], 1, "no vector for the corpus's words"),
    ],
)
def test_refusals(wordvec, folder, flags, status, mention):
    (folder / "v.txt").write_text("x 1 0\ny 0 1\n")
    wordvec(*prepare(wordvec, folder, "train-sgns", C), *flags).failed(mention, status=status)


def test_one_shared_word_is_enough_and_the_file_may_be_replaced(wordvec, folder):
    (folder / "v.txt").write_text("a 1 0\ny 0 1\n")
    wordvec(*prepare(wordvec, folder, "train-sgns", C), "--init", "v.txt", "-o", "v.txt").ok()
    assert api.load_vectors("v.txt").words == ["a", "y", "b", "c"]


@pytest.mark.parametrize("flags", [["--drift", 0.3, "--freeze"], ["--export", "sum"], ["--center"]])
def test_options_with_no_effect_are_pointed_out(wordvec, folder, flags):
    (folder / "v.txt").write_text("a 1 0\ny 0 1\n")
    said = wordvec(*prepare(wordvec, folder, "train-sgns", C), "--init", "v.txt", *flags).ok().err
    assert f"{flags[0]} has no effect" in said


@pytest.fixture
def rare_neighbours(folder):
    """A text in which each of ten new words stands among old words of one topic, which occur once each."""
    rng = np.random.default_rng(0)
    matrix = np.repeat(rng.standard_normal((10, 20)), 100, axis=0) + rng.standard_normal((1000, 20)) / 2
    words = [f"t{topic}_{number}" for topic in range(10) for number in range(100)]
    api.Vectors(words, matrix).save("old.bin")
    lines = [
        [f"new{start // 100}", *words[start : start + 8]] for start in range(1000) if start % 100 % 8 == 4
    ]
    return "".join(" ".join(line) + "\n" for line in lines).encode()


@pytest.mark.parametrize("flags", [["--freeze"], []], ids=["frozen", "moving"])
def test_new_words_learn_from_known_words_below_the_minimum_count(wordvec, rare_neighbours, flags):
    wordvec(
        "train-sgns", "-", "--init", "old.bin", *flags, "-o", "v.bin", stdin=rare_neighbours + b"x t1_0\n"
    ).ok()
    vectors, old = api.load_vectors("v.bin"), api.load_vectors("old.bin")
    assert vectors.words == [*old.words, *(f"new{topic}" for topic in range(10))]
    assert [topic_of_nearest(vectors, f"new{topic}") for topic in range(10)] == [f"t{n}" for n in range(10)]
    assert np.array_equal(vectors.matrix[:1000], old.matrix)


def test_glove_learns_from_single_cooccurrences_that_come_through_a_pipe(wordvec, folder, rare_neighbours):
    command, cells, *rest = prepare(wordvec, folder, "train-glove", rare_neighbours)
    wordvec(
        command,
        "-",
        *rest,
        "--init",
        "old.bin",
        "--freeze",
        "-o",
        "v.bin",
        stdin=(folder / cells).read_bytes(),
    ).ok()
    vectors = api.load_vectors("v.bin")
    assert [topic_of_nearest(vectors, f"new{topic}") for topic in range(10)] == [f"t{n}" for n in range(10)]


def test_ngrams_are_added_and_then_trained_further(wordvec, rare_neighbours):
    run = ["train-sgns", "-", "--freeze"]
    text = rare_neighbours.replace(b"new3", b"petrol")
    wordvec(
        *run, "--init", "old.bin", "--subwords", "3-6", "--buckets", 20_000, "-o", "1.safetensors", stdin=text
    ).ok()
    text = rare_neighbours.replace(b"new7", b"zebra")
    wordvec(*run, "--init", "1.safetensors", "-o", "2.safetensors", stdin=text).ok()
    first, second = api.load_vectors("1.safetensors"), api.load_vectors("2.safetensors")
    assert np.array_equal(second.matrix[: len(first)], first.matrix)
    for unseen, seen in ("petrols", "petrol"), ("zebras", "zebra"), ("t5_999", "t5_99"):
        assert second.similarity(unseen, seen) > 0.8
    wordvec(*run, "--init", "1.safetensors", "--subwords", "2-4").failed("--subwords 3-6", status=2)


@pytest.mark.parametrize("command", TRAINERS)
def test_a_contradicted_tokeniser_is_named_and_kept(wordvec, folder, command):
    recorded = api.TextOptions(tokenizer="words", lowercase=True).settings()
    api.Vectors(["a", "y"], np.eye(2), meta={"tokenizer": recorded}).save("old.bin")
    flags = ["--tokenizer", "whitespace"] if command == "train-sgns" else []
    said = wordvec(*prepare(wordvec, folder, command, C), *flags, "--init", "old.bin", "-o", "v.bin").ok().err
    assert "--tokenizer words --lowercase, but this corpus is read with --tokenizer whitespace" in said
    assert api.load_vectors("v.bin").meta["tokenizer"] == recorded
