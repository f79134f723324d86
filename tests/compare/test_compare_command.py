import csv
import io
import json

import pytest

from tests.compare.samples import lines, table
from wordvec_cli import api


@pytest.fixture
def sides(folder):
    for seed, (name, bank) in enumerate({"a": "river", "b": "money"}.items()):
        (folder / f"{name}.txt").write_text("\n".join(lines(seed, bank)))
    return "a.txt", "b.txt"


def test_the_changed_word_comes_first_with_its_neighbours_at_any_thread_count(wordvec, sides):
    outcome = wordvec("compare", *sides, "--threads", 1)
    first, *others = table(outcome)
    assert list(first) == ["word", "change", "p", "q", "count_a", "count_b", "neighbors_a", "neighbors_b"]
    assert (first["word"], first["count_a"], first["count_b"]) == ("bank", "60", "60")
    assert float(first["q"]) < 1e-4 and float(first["change"]) > 2 * float(others[0]["change"])
    assert [word[:5] for word in first["neighbors_a"].split()] == ["river"] * 5
    assert [word[:5] for word in first["neighbors_b"].split()] == ["money"] * 5
    assert "120 lines of a.txt" in outcome.err and "p-values are too small" in outcome.err
    piped = wordvec("compare", "-", "b.txt", "--threads", 3, stdin="\n".join(lines(0, "river")).encode())
    assert piped.out == outcome.out


def test_json_csv_and_python_agree(wordvec, sides, folder):
    report = json.loads(wordvec("compare", *sides, "--json").ok().text)
    found = api.compare_corpora(*sides)
    assert report == found.report() and report["unit"] == found.unit == "line"
    wordvec("compare", *sides, "-o", "out.json").ok()
    assert json.loads((folder / "out.json").read_text()) == report
    wordvec("compare", *sides, "-o", "out.csv").ok()
    rows = list(csv.DictReader(io.StringIO((folder / "out.csv").read_text())))
    assert [row["word"] for row in rows] == [row.word.replace("=", "'=") for row in found]


def test_listed_words_keep_their_p_and_are_drawn(wordvec, sides, folder):
    (folder / "words.txt").write_text("=x\nBank\nabsent\n")
    outcome = wordvec(
        "compare", *sides, "--lowercase", "--words", "words.txt", "--plot", "bank.svg", "--json"
    )
    listed = json.loads(outcome.ok().text)["words"]
    everything = api.compare_corpora(*sides)
    assert [row["word"] for row in listed] == ["bank", "=x"] and "'absent'" in outcome.err
    assert listed[1]["p"] == pytest.approx(everything["=x"].p, rel=1e-5)
    picture = (folder / "bank.svg").read_text()
    assert all(text in picture for text in ("bank (a.txt)", "bank (b.txt)", "river3", "money3"))


def test_a_word_that_cannot_be_drawn_does_not_cost_the_table(wordvec, sides, folder, caplog):
    wordvec("compare", *sides, "-o", "t.tsv", "--plot", "p.png", "--plot-word", "un").failed(
        "'un' is not tested"
    )
    assert "\nbank\t" in (folder / "t.tsv").read_text() and not (folder / "p.png").exists()
    assert "bank" in api.compare_corpora(*sides, plot="p.png", plot_word="un")
    assert "nothing is drawn: 'un'" in caplog.text


def test_whole_documents_are_shuffled_where_there_are_any(wordvec, folder):
    """Each document keeps to its own sense, and the sides differ in that by little more than chance."""
    for side, banks in {"a": ["river"] * 7 + ["money"] * 3, "b": ["river"] * 3 + ["money"] * 7}.items():
        (folder / side).mkdir()
        texts = ["\n".join(lines([ord(side), n], bank, 60)) for n, bank in enumerate(banks)]
        for number, text in enumerate(texts):
            (folder / side / f"{number}.txt").write_text(text)
        (folder / f"{side}.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    by_file, by_row = (
        wordvec("compare", "a", "b"),
        wordvec("compare", "a.jsonl", "b.jsonl", "--field", "text"),
    )
    assert by_file.out == by_row.out and "10 files of a" in by_file.err and "10 rows of a.jsonl" in by_row.err
    by_line = wordvec("compare", "a", "b", "--unit", "line")
    p_by_file, p_by_line = ({row["word"]: float(row["p"]) for row in table(o)} for o in (by_file, by_line))
    assert p_by_line["bank"] < 1e-3 < 0.02 < p_by_file["bank"]


def test_generators_serve_and_few_documents_get_a_warning(caplog):
    a, b = ([" ".join(lines(seed, bank)).split() for seed in range(3)] for bank in ("river", "money"))
    found = api.compare_corpora(iter(a), iter(b), words={"bank"})
    assert found.unit == "document" and found["bank"].p >= 0.05
    assert "only 3 and 3 rows" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "mention", "status"),
    [
        (["a.txt", "other.txt"], "share no word", 1),
        (["a.txt", "b.txt", "--min-count", 500], "too little text: no word occurs 500 times", 1),
        (["a.txt", "one-line.txt"], "one line cannot be shuffled", 1),
        (["a.txt", "empty.txt"], "empty.txt: has no tokens", 1),
        (["a.txt", "b.txt", "--unit", "document"], "has no documents", 1),
        (["a.txt", "b.txt", "--words", "other.txt"], "not 50 times in each corpus: 'un'", 1),
        (["a.txt"], "give 2 to 50 corpora", 2),
        (["a.txt"] * 51, "not 51", 2),
        (["a.txt", "b.txt", "--by", "year"], "one table", 2),
        (["a.txt", "b.txt", "--cut", "1900"], "needs --by", 2),
        (["t.csv", "--by", "year", "--cut", "1900,1850"], "rising numbers", 2),
        (
            ["t.csv", "--field", "text", "--by", "year", "--cut", "30"],
            "t.csv: row 61: --cut needs a number",
            1,
        ),
        (["t.csv", "--field", "text", "--by", "year"], "more than 50 values", 1),
        (["t.csv", "--field", "text", "--by", "text"], "fewer than two eras", 1),
        (["a.txt", "b.txt", "--skip", "names"], "needs --tokenizer ja", 2),
        (["a.txt", "b.txt", "--skip", "number"], "no such file", 1),
        (["a.txt", "b.txt", "--skip", "a.txt", "-o", "a.txt"], "a.txt", 2),
        (["a.txt", "b.txt", "--plot-word", "bank"], "needs --plot", 2),
        (["a.txt", "b.txt", "-o", "b.txt"], "b.txt", 2),
        (["-", "-"], "only once", 2),
    ],
)
def test_bad_input_is_refused_before_training(wordvec, sides, folder, arguments, mention, status):
    for name, text in {"other": "un\n" * 99, "empty": "", "one-line": "=x " * 99}.items():
        (folder / f"{name}.txt").write_text(text)
    (folder / "t.csv").write_text("year,text\n" + "".join(f"{year},x\n" for year in [*range(60), "soon"]))
    assert "training" not in wordvec("compare", *arguments).failed(mention, status=status).err
