import json
import sys

import numpy as np
import pytest

from tests.analysis.samples import V
from wordvec_cli import api
from wordvec_cli.cli.main import run


@pytest.fixture(autouse=True)
def files(folder):
    (folder / "v.txt").write_bytes(V)
    (folder / "q.txt").write_bytes(b": s1\na b c d\nA B C D\n: s2\na b c nope\n")
    (folder / "p.txt").write_bytes(b"a b 9\na c 1\nb d 8\na z 2\na nope 5\n")


def table(outcome):
    return [line.split("\t") for line in outcome.ok().text.splitlines()]


def test_counts_case_rule_and_limit_are_shown(wordvec):
    assert table(wordvec("evaluate", "v.txt", "--analogies", "q.txt")) == [
        ["set", "section", "measure", "case", "top", "v.txt", "coverage", "right", "answered", "skipped"],
        ["q.txt", "all", "accuracy", "fold", "30000", "1.0000", "66.7%", "2", "2", "1"],
        ["q.txt", "s1", "accuracy", "fold", "30000", "1.0000", "100.0%", "2", "2", "0"],
        ["q.txt", "s2", "accuracy", "fold", "30000", "-", "0.0%", "0", "0", "1"],
    ]


def test_files_stand_side_by_side_and_a_piped_set_serves_both(wordvec, folder):
    (folder / "w.txt").write_bytes(b"a 1 0\nb 0 1\nc 1 1\n")
    outcome = wordvec(
        "evaluate", "v.txt", "w.txt", "--similarity", "-", stdin=(folder / "p.txt").read_bytes()
    )
    header, row = table(outcome)
    assert (header[5], header[10]) == ("v.txt", "w.txt")
    assert row[5:] == ["0.8944", "80.0%", "-", "4", "1", "-1.0000", "40.0%", "-", "2", "3"]


def test_a_terminal_gets_aligned_columns(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run(["evaluate", "v.txt", "v.txt", "--similarity", "p.txt"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "set    section  measure   case  top     v.txt  coverage   v.txt  coverage",
        "p.txt  all      spearman  fold  30000  0.8944     80.0%  0.8944     80.0%",
    ]


def test_json_holds_the_rules_and_the_limit_binds_both_kinds(wordvec):
    arguments = ["--analogies", "q.txt", "--similarity", "p.txt", "--top", 3, "--case", "exact", "--json"]
    report = json.loads(wordvec("evaluate", "v.txt", *arguments).ok().out)
    (result,) = report["vectors"]
    assert (report["top"], report["case"], result["name"], result["words"]) == (3, "exact", "v.txt", 3)
    assert result["analogies"]["q.txt"]["accuracy"] is None
    assert result["similarity"]["p.txt"]["answered"] == 2


@pytest.mark.parametrize("case", ["fold", "exact"])
@pytest.mark.parametrize(("first", "second"), [("masse", "maße"), ("kir", "kır")])
def test_different_words_stay_different(first, second, case):
    vectors = api.Vectors([first, second, "gewicht", "länge"], [[1, 0], [0, 1], [1, 0.1], [0.1, 1]])
    pairs = [(second, "länge", 9), (second, "gewicht", 2), ("länge", "gewicht", 3)]
    result = api.evaluate(vectors, similarity=pairs, options=api.EvaluationOptions(case=case))
    assert result.similarity["pairs"].spearman == pytest.approx(1)


def test_a_dotted_capital_finds_its_word():
    vectors = api.Vectors(["italya", "b", "c", "d"], api.load_vectors("v.txt").matrix[:4])
    assert api.evaluate(vectors, analogies=[("İtalya", "b", "c", "d")]).analogies["questions"].right == 1


def test_sets_may_be_values():
    rows = [("a", "b", "c", "d"), ("A", "B", "C", "D"), ("a", "b", "c", "nope")]
    from_file = api.evaluate("v.txt", analogies="q.txt").analogies["q.txt"]
    sectioned = api.evaluate("v.txt", analogies={"s1": rows[:2], "s2": rows[2:]})
    assert sectioned.analogies == {"questions": from_file}
    for given in (rows, iter(rows), np.array(rows)):
        assert api.evaluate("v.txt", analogies=given).analogies["questions"].right == 2
    mixed = api.evaluate("v.txt", analogies=["q.txt", rows, rows[:1]]).analogies
    assert {name: one.right for name, one in mixed.items()} == {"q.txt": 2, "questions": 2, "questions 2": 1}


def test_built_in_sets_by_default_and_by_name(wordvec):
    assert [row[0] for row in table(wordvec("evaluate", "v.txt"))[1:]] == [
        "google",
        "wordsim353",
        "men",
        "jwsd",
    ]
    assert [row[0] for row in table(wordvec("evaluate", "v.txt", "--similarity", "men"))[1:]] == ["men"]
    wordvec("evaluate", "v.txt", "--similarity", "simlex").failed("simlex", "wordsim353, men, jwsd")
