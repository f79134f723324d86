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
    start, pulls = old.similarity("t2_19", "t1_1"), []
    for drift in 0, 0.1, 1:
        vectors = api.train_sgns(lines, init=old, moving=api.InitOptions(drift=drift))
        pulls.append(vectors.similarity("t2_19", "t1_1") - start)
    assert pulls[0] == pytest.approx(0, abs=1e-6)
    assert 0.05 < pulls[1] < pulls[2]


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
        (["--init", "v.txt", "--subwords", "3-6"], 2, "--subwords"),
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
