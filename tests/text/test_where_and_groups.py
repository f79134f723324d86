import json
import os
import signal
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.text.corpora import saved
from tests.text.test_tables import WRITERS
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.text import blocks
from wordvec_cli.text.sources import find_sources
from wordvec_cli.text.tables import grouping

KINDS = ["t.csv", "t.jsonl", "t.parquet"]
ROWS = [
    {"t": "a", "n": 9, "big": 2**60, "day": "2024-01-31", "ok": True, "who": "O'Neil; DROP TABLE rows"},
    {"t": "b", "n": 10, "big": 2**60 + 1, "day": "2024-01-31T12:00:00", "ok": False, "who": "a=b"},
    {"t": "c", "n": None, "big": 0, "day": "2024-02-01 00:30:00+01:00", "ok": None, "who": None},
]
ORDERS = [
    {"order": 7, "item": "whole milk"},
    {"order": 3, "item": 'JAM, "apricot"'},
    {"order": None, "item": "lost"},
    {"order": 7, "item": "rye\tbread"},
    {"order": 3, "item": "whole milk"},
]
GROUPED = ("--field", "item", "--group-by", "order")


@pytest.mark.parametrize("name", KINDS)
def test_where_keeps_the_rows_that_meet_every_condition(folder, name):
    saved(name, WRITERS[name](ROWS))
    for where, expected in {
        "n>9": "b",
        "n >= 9": "ab",
        "n<10": "a",
        "n=1e1": "b",
        "n!=9.0": "bc",
        "n=": "c",
        f"big={2**60}": "a",
        "day<=2024-01-31": "a",
        "day<2024-02-01": "abc",
        "ok=true": "a",
        "ok!=True": "bc",
        "who=O'Neil; DROP TABLE rows": "a",
        "who=a=b": "b",
        "who<Z": "a",
        ("n>1", "t!=a"): "b",
    }.items():
        found = find_sources(name).read_as(TextOptions(field="t", where=where)).blocks()
        assert b"".join(block.data for block in found).decode().split() == list(expected), where


def test_where_explains_itself(wordvec):
    table = ("tokenize", saved("t.csv", 't,n\na,5\nb,"1,200"\n'), "--field", "t", "--where")
    outcome = wordvec(*table, "n>1").ok()
    assert "'1,200' in 'n' is not a number" in outcome.err and "read 2 rows; --where kept 1" in outcome.err
    wordvec(*table, "n=6").failed("none of the 2 rows", "n='5', n='1,200'")
    wordvec(*table, "year=6").failed("'year' for --where", "'t', 'n'")
    wordvec(*table, "n").failed("in quotes", status=2)
    wordvec(*table, "n>1/2/2024").failed("2024-12-31", status=2)
    wordvec("tokenize", "t.csv", "--where", "n=5").failed("--field", status=2)


@pytest.mark.parametrize("name", KINDS)
def test_a_group_is_a_line_and_a_cell_is_a_token(wordvec, name):
    saved(name, WRITERS[name](ORDERS))
    outcome = wordvec("tokenize", name, *GROUPED).ok()
    assert outcome.text == 'whole milk\trye bread\nJAM, "apricot"\twhole milk\n'
    assert "left out 1 of 5 rows with no 'order'" in outcome.err and "2 groups" in outcome.err
    words = wordvec("tokenize", name, *GROUPED, "--tokenizer", "words", "--where", "order<9").ok()
    assert words.text == "whole milk rye bread\nJAM apricot whole milk\n"


def test_later_steps_keep_a_cell_whole(wordvec):
    saved("t.csv", WRITERS["t.csv"](ORDERS))
    os.mkdir("temporary")
    wordvec("vocab", "t.csv", *GROUPED, "--min-count", 1, "-o", "v", "--temp-dir", "temporary").ok()
    assert os.listdir("temporary") == []
    cells = wordvec("cooccur", "t.csv", *GROUPED, "--vocab", "v", "--format", "tsv").ok()
    assert "whole milk\trye bread\t1\n" in cells.text
    wordvec("vocab", "t.csv", *GROUPED, "--temp-dir", "absent").failed("absent", "--temp-dir")


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_stops_the_sort_and_leaves_no_file(wordvec, monkeypatch):
    class SlowQuery:
        def format(self, extras):
            threading.Timer(0.2, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
            return "SELECT sum(hash(range)) AS total FROM range(1000000000) ORDER BY total"

    monkeypatch.setattr(grouping, "_SORTED", SlowQuery())
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    outcome = wordvec("vocab", saved("t.csv", "order,item\n1,a\n"), *GROUPED, "--temp-dir", ".")
    signal.signal(signal.SIGINT, before)
    assert (outcome.status, os.listdir()) == (130, ["t.csv"])


@settings(max_examples=10)
@given(rows=st.lists(st.tuples(st.sampled_from("xyz"), st.text("a猫", min_size=1)), min_size=2, max_size=12))
def test_groups_agree_with_a_dictionary_across_files_and_blocks(folder, monkeypatch, rows):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 8)
    lines = [json.dumps({"key": key, "t": text, "id": at}) + "\n" for at, (key, text) in enumerate(rows, 1)]
    files = saved("a.jsonl", "".join(lines[:1])), saved("b.jsonl", "".join(lines[1:]))
    groups = {}
    for at, (key, text) in enumerate(rows, 1):
        groups.setdefault(key, (at, []))[1].append(text)
    text = TextOptions(field="t", group_by="key", delimiter="、")
    found = list(find_sources(files).read_as(text).blocks(columns=[("--id", "id")]))
    expected = ["、".join(texts) for _, texts in groups.values()]
    assert b"".join(block.data for block in found).decode().splitlines() == expected
    firsts = [at for at, _ in groups.values()]
    assert [int(cell) for block in found for cell in block.columns["id"]] == firsts
    assert [row for block in found for row in block.row_numbers[: len(block.row_ends)]] == firsts
