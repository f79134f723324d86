import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from wordvec_cli import api
from wordvec_cli.documents import indexing
from wordvec_cli.text import blocks

ROWS = (
    "id,title,score,text\n"
    'a,Cats,1,"The cats were running.\nA cat runs!"\n'
    "b,Dogs,2,Dogs bark at the cat\n"
    "c,Nothing,3,\n"
    "d,=Bread,4,The price of bread\n"
)
TABLE = ("rows.csv", "--field", "text", "--id", "id")


def cells(outcome):
    return [line.split("\t") for line in outcome.ok().text.splitlines()]


@pytest.fixture
def index(wordvec, folder):
    (folder / "rows.csv").write_text(ROWS)
    wordvec("index", *TABLE, "--show", "title", "--show", "score", "-o", "i").ok()
    return api.Index("i")


@pytest.fixture(scope="module")
def topics():
    """Each document has words of one of four topics, and a word of its own."""
    rng = np.random.default_rng(0)
    return [
        [f"t{n % 4}w{word}" for word in rng.integers(0, 60, 12 + n % 9)] + [f"own{n}"] for n in range(600)
    ]


def test_a_hit_has_its_id_score_columns_and_passage(wordvec, index, folder):
    (folder / "rows.csv").unlink()
    found = cells(wordvec("search", "i", "RUN", "cat", "--rank", "words"))
    assert [[row[0], *row[2:]] for row in found] == [
        ["a", "Cats", "1", "The cats were running. A cat runs!"],
        ["b", "Dogs", "2", "Dogs bark at the cat"],
    ]
    frame = pd.DataFrame(index.search("RUN cat", rank="words"))
    assert list(frame.columns) == ["id", "score", "title", "score_", "passage"]
    assert [f"{score:.4f}" for score in frame.score] == [row[1] for row in found]
    assert json.loads(wordvec("search", "i", "bread", "--json").text)["answers"][0]["title"] == "=Bread"
    assert sorted(hit.id for hit in index.search("bread")) == ["a", "b", "d"]


def test_a_batch_names_unknown_words_and_goes_on(wordvec, index):
    outcome = wordvec("search", "i", "-n", 1, stdin=b"zebra\ndog yak\n").failed("line 1", "'zebra'")
    assert outcome.text.startswith("dog yak\tb\t") and "no document has 'yak'" in outcome.err


def test_what_an_index_cannot_use_is_refused_or_warned_of(wordvec, index):
    err = wordvec("search", "i", "rows.csv", "cat", "--field", "text", "--id", "id").ok().err
    assert all(text in err for text in ("--field means nothing", "--id means", "rows.csv: taken for a word"))
    wordvec("search", "gone.index", "cat").failed("gone.index")
    wordvec("search", "i", "--like", "c").failed("the document 'c'")
    wordvec("search", "i", "--like", "z").failed("no document 'z'")
    wordvec("search", "i", "--like", "a", "cat").failed("not both", status=2)
    wordvec("search", "rows.csv", "--like", "a").failed("not an index", status=2)
    wordvec("index", *TABLE, "--language", "elvish", "-o", "j").failed("german", status=2)
    wordvec("index", *TABLE, "--per-file", "-o", "j").failed("--per-file", status=2)
    wordvec("index", *TABLE, "-o", "rows.csv").failed("rows.csv", status=2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format_version":"1"', b'"format_version":"2"', "newer"),
        (b'"lengths"', b'"lengthz"', "damaged"),
        (b"english", b"elvish ", "damaged"),
        (b"The price of bread", b"", "damaged"),
    ],
)
def test_a_newer_or_damaged_index_is_refused(wordvec, index, folder, old, new, message):
    (folder / "bad").write_bytes((folder / "i").read_bytes().replace(old, new))
    wordvec("search", "bad", "cat").failed("bad", message)


def test_a_query_loads_neither_numba_nor_scipy(index):
    code = (
        "import sys; from wordvec_cli.cli.main import run; run(['search', 'i', 'cat']); print(*sys.modules)"
    )
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "Dogs" in out and not {"numba", "scipy"} & set(out.split())


def test_ranking_and_bytes_do_not_depend_on_threads_or_blocks(folder, topics, monkeypatch):
    api.build_index(topics, "i", threads=1)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4096)
    monkeypatch.setattr(indexing, "IDS_AT_ONCE", 1000)
    assert api.build_index(iter(topics), "j", threads=3) == 600
    assert (folder / "i").read_bytes() == (folder / "j").read_bytes()
    index, query = api.Index("j"), ["t1w5", "t1w6", "own7"]

    times = np.array([[words.count(word) for word in query] for words in topics])
    holders, lengths = (times > 0).sum(axis=0), np.array([[len(words)] for words in topics])
    weights = (
        np.log1p((600.5 - holders) / (holders + 0.5)) * 600 * -np.expm1(-times.sum(axis=0) / 600) / holders
    )
    bm25 = times / (times + 1.2 * (0.25 + 0.75 * lengths / lengths.mean())) @ weights
    hits = index.search(" ".join(query), 600, "words")
    expected = {str(number + 1): bm25[number] for number in np.flatnonzero(bm25)}
    assert {hit.id: hit.score for hit in hits} == pytest.approx(expected, rel=1e-5)

    assert [index.search(f"own{n}", 1)[0].id for n in range(0, 600, 50)] == [
        str(n + 1) for n in range(0, 600, 50)
    ]
    for hits in (index.search("t1w5", 100), index.search("t1w5", 100, "vectors"), index.like(2, 100)):
        assert {int(hit.id) % 4 for hit in hits} == {2}
    assert "2" not in [hit.id for hit in hits]


def test_given_vectors_find_a_word_that_no_document_has(folder):
    vectors = api.Vectors(["Kittens", "cat", "bread", "dog"], [[1, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 0, 1]])
    api.build_index([["bread"], ["Cats"], ["dog"]], "i", vectors=vectors)
    assert api.Index("i").search("kitten")[0].id == "2"
    with pytest.raises(api.WordvecError, match="none of the corpus's words"):
        api.build_index([["yak"]], "i", vectors=vectors)


def test_the_files_of_a_folder_are_documents(wordvec, folder, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 256)
    (folder / "d").mkdir()
    (folder / "d/a.txt").write_text(
        "Ein Haus. " + "und so weiter\n" * 60 + "Alte Häuser brennen.\n" + "nichts " * 60
    )
    (folder / "d/b.txt").write_text("Katzen\n\nHunde")
    (folder / "d/c.txt").touch()
    assert "c.txt" in wordvec("index", "d", "--language", "german", "-o", "i").ok().err
    [(name, _, passage)] = cells(wordvec("search", "i", "haus brennen", "-n", 1))
    assert name == "d/a.txt" and "Häuser brennen" in passage and passage[0] == passage[-1] == "…"
    assert len(passage) <= 202
    assert [row[0] for row in cells(wordvec("search", "i", "--like", "d/a.txt"))] == ["d/b.txt"]
    assert api.build_index(shutil.make_archive("d", "zip", "d"), "i") == 2
    assert api.build_index("d", "i", per_file=False) == 65

    vectors = api.Vectors(["Katzen", "Hunde", "Alte"], np.eye(3), counts=np.ones(3, int))
    embedded = api.embed_documents(vectors, "d", per_file=True)
    assert embedded.words == ["d/a.txt", "d/b.txt"] and embedded.matrix.tolist() == [[0, 0, 1], [0.5, 0.5, 0]]


def test_rows_keep_their_numbers_under_where_and_groups_their_names(index):
    api.build_index("rows.csv", "j", field="text", where="score>1")
    assert api.Index("j").search("Bread")[0].id == "4"
    api.build_index("rows.csv", "j", field="text", group_by="title")
    assert api.Index("j").search("barking")[0].id == "Dogs"


def test_japanese_needs_no_flag(wordvec):
    pytest.importorskip("fugashi")
    text = "犬は公園で眠る。\n" + "雨が降る。" * 60 + "猫が走った。\nＡＢＣの会社\n"
    wordvec("index", "-", "-o", "i", stdin=text.encode()).ok()
    (hit,) = api.Index("i").search("走る猫", 1)
    assert hit.id == "2" and hit.passage.endswith("猫が走った。")
    assert api.Index("i").search("abc", 1)[0].id == "3"


@pytest.mark.parametrize("corpus", [b"cat", b"cat\ncat\n", b"\n\ncat dog\n"])
@pytest.mark.filterwarnings("error")
def test_the_smallest_collections(wordvec, corpus):
    wordvec("index", "-", "-o", "i", stdin=corpus).ok()
    found = cells(wordvec("search", "i", "cats"))
    assert len(found) == corpus.count(b"cat") and np.isfinite(float(found[0][1]))


def test_a_word_that_occurs_once_is_found_among_the_other_forms_of_its_stem(folder):
    api.build_index([*[["king"]] * 20, ["a", "long", "and", "kingly", "reign"], ["kings"]], "i")
    index = api.Index("i")
    assert [index.search(word, 1)[0].id for word in ("Kingly", "kings", "king")] == ["21", "22", "1"]
