import json

import numpy as np
import pytest

from wordvec_cli import api
from wordvec_cli.core.options.vector_files import FORMATS
from wordvec_cli.core.vectors import Subwords
from wordvec_cli.documents import embedding
from wordvec_cli.formats.vectors import saving
from wordvec_cli.text import blocks

WORDS = ["the", "cat", "dog", "a\tb", "bread", "milk"]
MATRIX = np.float32([[1, 1, 1], [0, 4, 0], [0, 3, 1], [9, 9, 9], [5, 0, 0], [4, 0, 2]])
LINES = ["The cat, the dog.", "", "bread and MILK", "nothing known", "the bread"]
TOKENS = [["the", "cat", "the", "dog"], [], ["bread", "and", "milk"], ["nothing", "known"], ["the", "bread"]]
PROSE = {"tokenizer": {"tokenizer": "words", "lowercase": True}}


def reference(vectors, documents):
    counts = 1 / np.arange(1, len(vectors) + 1) if vectors.counts is None else vectors.counts
    weights = dict(zip(vectors.words, 1e-3 / (1e-3 + counts / counts.sum()), strict=True))
    known = ([word for word in words if word in vectors or vectors.subwords] for words in documents)
    return [
        np.average(vectors[words], axis=0, weights=[weights.get(word, 1) for word in words])
        if words
        else [0] * 3
        for words in known
    ]


@pytest.fixture
def vectors(folder):
    vectors = api.Vectors(WORDS, MATRIX, meta=PROSE)
    api.save_vectors(vectors, "v.safetensors")
    (folder / "text.txt").write_text("\n".join(LINES))
    rows = ({"id": f"r{n}", "text": line.replace(", ", "\n")} for n, line in enumerate(LINES))
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return vectors


def test_each_line_keeps_its_row_and_the_vectors_tokeniser_is_used(wordvec, vectors):
    outcome = wordvec("embed", "v.safetensors", "text.txt", "-o", "d.npy").ok()
    np.testing.assert_allclose(np.load("d.npy"), reference(vectors, TOKENS), rtol=1e-5)
    assert "warning: text.txt: no known word in 2 of 5 documents" in outcome.err
    wordvec("embed", "v.safetensors", "text.txt", "--tokenizer", "whitespace", "-o", "d.npy").ok()
    told = reference(vectors, [line.lower().split() for line in LINES])
    np.testing.assert_allclose(np.load("d.npy"), told, rtol=1e-5)


def test_counts_and_ngrams_are_used_wherever_blocks_and_pieces_are_cut(folder, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 32)
    monkeypatch.setattr(embedding, "_VALUES_AT_ONCE", 6)
    rng = np.random.default_rng(0)
    ngrams = Subwords(2, 3, rng.standard_normal((40, 3), np.float32))
    vectors = api.Vectors(WORDS, MATRIX, ngrams, counts=np.array([5, 9000, 1, 1, 70, 3]))
    documents = [
        rng.choice(["the", "cat", "milk", "café", "猫"], size).tolist() for size in (3, 0, 0, 0, 90, 1, 2, 40)
    ]
    (folder / "text.txt").write_text("\n".join(map(" ".join, documents)), "utf-8")
    one, three = (api.embed_documents(vectors, "text.txt", run=api.RunOptions(threads=n)) for n in (1, 3))
    np.testing.assert_allclose(one.matrix, reference(vectors, documents), atol=1e-5)
    np.testing.assert_allclose(api.embed_documents(vectors, iter(documents)).matrix, one.matrix, atol=1e-5)
    assert one.matrix.tobytes() == three.matrix.tobytes() and one.words == list("12345678")


@pytest.mark.parametrize("ids", [None, "id"])
@pytest.mark.parametrize("name", [name for name, kind in FORMATS.items() if kind.written])
def test_every_format_is_written_in_pieces_as_it_would_be_whole(vectors, folder, monkeypatch, name, ids):
    monkeypatch.setattr(saving, "_VALUES_AT_ONCE", 64)
    how, write = (
        {"options": api.DocumentOptions(id=ids), "text": api.TextOptions(field="text")},
        api.WriteOptions(format=name),
    )
    assert api.write_document_vectors(vectors, "rows.jsonl", "pieces", write=write, **how) == 5
    whole = api.embed_documents(vectors, "rows.jsonl", **how)
    api.save_vectors(whole, "whole", write)
    np.testing.assert_allclose(whole.matrix, reference(vectors, TOKENS), rtol=1e-5)
    assert whole.words[1] == ("r1" if ids else "2")
    pieces, wholes = (
        [path.read_bytes() for path in sorted(folder.glob(f"{stem}*"))] for stem in ("pieces", "whole")
    )
    assert pieces == wholes


def test_embed_refuses(wordvec, vectors, folder):
    (folder / "twice.csv").write_text("id,text\na,cat\nb,dog\na,milk\n")
    wordvec("embed", "v.safetensors", "twice.csv", "--field", "text", "--id", "id", "-o", "d.npy").failed(
        "twice.csv", "'a' was used before"
    )
    wordvec("embed", "v.safetensors", "text.txt", "-o", "v.safetensors").failed("v.safetensors", status=2)
    wordvec("embed", "-", "-").failed("standard input", status=2)
    assert not list(folder.glob("d.*"))


def test_search_prints_number_score_and_text_and_skips_empty_documents(wordvec, vectors):
    rows = [
        line.split("\t")
        for line in wordvec("search", "v.safetensors", "text.txt", "Bread!").ok().text.splitlines()
    ]
    assert [(row[0], row[2]) for row in rows] == [("5", LINES[4]), ("3", LINES[2]), ("1", LINES[0])]
    best = reference(vectors, TOKENS)[4]
    assert float(rows[0][1]) == pytest.approx(best[0] / np.linalg.norm(best), abs=1e-4)
    hits = api.search_documents(vectors, "text.txt", "Bread!")
    assert [[hit.id, f"{hit.score:.4f}", hit.text] for hit in hits] == rows
    piped = wordvec(
        "search", "v.safetensors", "-", "the", "cat", "-n", 1, "--json", stdin=b"milk\ncat the\n"
    ).ok()
    assert json.loads(piped.text)["answers"] == [{"id": "2", "score": 1, "text": "cat the"}]


def test_a_batch_goes_on_past_a_query_with_no_known_word(wordvec, vectors):
    arguments = ("v.safetensors", "rows.jsonl", "--field", "text", "--id", "id", "-n", 1)
    outcome = wordvec("search", *arguments, stdin=b"dog\n\nzebra\nmilk\n").failed("line 3", "'zebra'")
    rows = [line.split("\t") for line in outcome.text.splitlines()]
    assert [(row[0], row[1], row[3]) for row in rows] == [
        ("dog", "r0", "The cat\\nthe dog."),
        ("milk", "r2", LINES[2]),
    ]


def test_saved_vectors_serve_only_for_their_own_word_vectors_and_text(wordvec, vectors, folder):
    def search(vectors="v.safetensors", corpus="text.txt"):
        return wordvec("search", vectors, corpus, "cat", "--embedded", "d.npy")

    wordvec("embed", "v.safetensors", "text.txt", "-o", "d.npy").ok()
    assert search().ok().out == wordvec("search", "v.safetensors", "text.txt", "cat").out
    (folder / "edited.txt").write_text("\n".join(LINES).replace("nothing", "cat"))
    (folder / "longer.txt").write_text("\n".join(LINES * 2))
    search(corpus="edited.txt").failed("not made from the current text")
    search(corpus="longer.txt").failed("5 vectors", "10 documents")
    (folder / "d.npy.meta.json").unlink()
    for other in (MATRIX[:, ::-1], MATRIX[:, :2]):
        api.save_vectors(api.Vectors(WORDS, other, meta=PROSE), "other.safetensors")
        search("other.safetensors").failed("made from other word vectors")
    api.save_vectors(api.Vectors(WORDS, MATRIX, meta=PROSE, counts=np.arange(1, 7)), "counted.safetensors")
    search("counted.safetensors").failed("other word counts")


def test_saved_vectors_are_refused_for_a_new_word_and_checked_in_part_with_no_metadata(
    wordvec, vectors, folder
):
    api.Vectors(WORDS, MATRIX, meta=PROSE, counts=np.full(6, 9)).save("old.safetensors")
    grown = np.vstack([MATRIX, [1, 2, 3]])
    api.Vectors([*WORDS, "petrolx"], grown, meta=PROSE, counts=np.full(7, 9)).save("new.safetensors")
    wordvec("embed", "old.safetensors", "text.txt", "-o", "d.npy").ok()
    search = ("search", "new.safetensors", "text.txt", "petrolx", "--embedded", "d.npy")
    wordvec(*search).failed("other word vectors")
    (folder / "d.npy.meta.json").unlink()
    assert "the check is partial" in wordvec(*search).ok().err


def test_alphabetical_vectors_with_no_counts_weigh_all_words_alike(caplog):
    words = sorted(["apple", "the", *(f"m{number}" for number in range(4998))])
    matrix = [[word == "apple", word == "the"] for word in words]
    assert api.embed_documents(api.Vectors(words, matrix), [["the", "apple"]]).matrix.tolist() == [[0.5, 0.5]]
    assert "alphabetical order" in caplog.text


def test_unknown_words_are_named_with_the_flag_that_finds_them(wordvec, vectors, folder):
    api.Vectors(WORDS, MATRIX).save("bare.safetensors")
    err = wordvec("search", "bare.safetensors", "text.txt", "rows.jsonl", "Bread", "milk").ok().err
    assert "does not have 'rows.jsonl', 'Bread'; give --lowercase" in err
    assert (
        "rows.jsonl: taken for a word" in err and "known only in lower case" in err and "wordvec index" in err
    )
    wordvec("search", "bare.safetensors", "text.txt", "Milk!").failed("give --lowercase --tokenizer words")
    encode = ("encode", "-", "--vectors", "bare.safetensors", "--length", 3)
    assert (
        "25.0% of the tokens are known only in lower case" in wordvec(*encode, stdin=b"The cat dog milk").err
    )
    assert "warning" not in wordvec(*encode, stdin=b"Yak cat dog milk").ok().err


def test_embed_warns_that_it_writes_no_csv(wordvec, vectors):
    assert "no .csv form" in wordvec("embed", "v.safetensors", "text.txt", "-o", "e.csv").ok().err
