import numpy as np
import pytest

from tests.analysis.samples import as_gensim, random_vectors
from wordvec_cli.api.evaluation import evaluate
from wordvec_cli.api.queries import searcher
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.options.queries import AnalogyOptions, EvaluationOptions


@pytest.fixture(scope="module")
def vectors():
    """Words `w0`, `x0`, `w1`... where each x is its w plus one shift and noise; then upper-case twins."""
    random = np.random.default_rng(2)
    stems = random.standard_normal((1500, 12))
    shifted = stems + random.standard_normal(12) + 0.4 * random.standard_normal(stems.shape)
    matrix = np.stack([stems, shifted], axis=1).reshape(-1, 12)
    words = [f"{letter}{stem}" for stem in range(1500) for letter in "wx"]
    twins = matrix[:600] + 0.2 * random.standard_normal((600, 12))
    return Vectors(words + [word.upper() for word in words[:600]], np.vstack([matrix, twins]).astype("f4"))


def write_questions(path, count):
    stems = np.random.default_rng(3).integers(0, 1600, (count, 2))
    lines = [f"w{i} x{i} w{j} x{j}" for i, j in stems]
    lines[::7] = map(str.upper, lines[::7])
    path.write_text("\n".join([": one", *lines[:100], ": two", *lines[100:], ""]))
    return [line.split() for line in lines]


@pytest.mark.parametrize("unknown", ["skip", "wrong"])
@pytest.mark.parametrize(("top", "case"), [(5000, "fold"), (2500, "fold"), (5000, "exact")])
def test_figures_agree_with_gensim(vectors, folder, top, case, unknown):
    write_questions(folder / "q.txt", 500)
    pairs = np.random.default_rng(4).integers(0, 1600, (300, 2))
    (folder / "p.txt").write_text("".join(f"w{i}\t{'xX'[j % 2]}{j}\t{(i + j) % 5}\n" for i, j in pairs))
    options = EvaluationOptions(top=top, case=case, unknown=unknown)
    ours = evaluate(vectors, analogies=["q.txt"], similarity=["p.txt"], options=options)

    settings = {
        "restrict_vocab": top,
        "case_insensitive": case == "fold",
        "dummy4unknown": unknown == "wrong",
    }
    accuracy, sections = as_gensim(vectors).evaluate_word_analogies("q.txt", **settings)
    pearson, spearman, percent_skipped = as_gensim(vectors).evaluate_word_pairs("p.txt", **settings)
    analogies, similarity = ours.analogies["q.txt"], ours.similarity["p.txt"]
    assert 0.1 < accuracy < 0.9
    assert analogies.accuracy == accuracy
    assert [part.right for part in analogies.sections.values()] == [len(s["correct"]) for s in sections[:2]]
    assert (similarity.pearson, similarity.spearman) == pytest.approx((pearson[0], spearman[0]), abs=1e-6)
    assert similarity.coverage == pytest.approx(1 - percent_skipped / 100)


@pytest.mark.parametrize("method", ["add", "mul"])
@pytest.mark.parametrize("keep", [False, True])
def test_a_question_gets_the_answer_of_the_same_query(vectors, folder, method, keep, monkeypatch):
    monkeypatch.setattr("wordvec_cli.analysis.evaluation._BATCH", 70)
    questions = [q for q in write_questions(folder / "q.txt", 300) if all(word in vectors for word in q)]
    search = searcher(vectors, options=AnalogyOptions(method=method, keep_query_words=keep, count=1))
    right = sum(search.analogy(a, b, c)[0].word == d for a, b, c, d in questions)
    options = EvaluationOptions(method=method, keep_query_words=keep, case="exact")
    score = evaluate(vectors, analogies="q.txt", options=options).analogies["q.txt"]
    assert (score.right, score.answered) == (right, len(questions))


def test_built_in_sets_are_whole():
    result = evaluate(random_vectors(3))
    sizes = {name: score.skipped for name, score in (result.analogies | result.similarity).items()}
    assert sizes == {"google": 19_544, "wordsim353": 353, "men": 3_000, "jwsd": 4_429}
    google = result.analogies["google"].sections
    assert (google["semantic"].skipped, google["syntactic"].skipped, len(google)) == (8_869, 10_675, 16)
    assert [part.skipped for part in result.similarity["jwsd"].sections.values()] == [1_103, 1_464, 960, 902]


def test_no_candidate_is_a_wrong_answer(folder):
    (folder / "q.txt").write_text("w0 w1 w2 w0\n")
    assert evaluate(random_vectors(3), analogies=["q.txt"]).analogies["q.txt"].accuracy == 0


@pytest.mark.parametrize("pairs", ["w0 w1 1\n", "w0 w1 1\nw0 w2 1\n", "w0 w1 1\nw1 w0 2\n"])
def test_an_undefined_correlation_is_none(folder, pairs):
    (folder / "p.txt").write_text(pairs)
    score = evaluate(random_vectors(3), similarity=["p.txt"]).similarity["p.txt"]
    assert (score.spearman, score.pearson, score.skipped) == (None, None, 0)
