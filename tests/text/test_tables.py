import csv
import gzip
import io
import json

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from tests.text.corpora import saved
from tests.text.test_archives import as_zip
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.text import blocks
from wordvec_cli.text.sources import find_sources
from wordvec_cli.text.tables import delimited


def as_csv(rows, **dialect):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def as_parquet(rows):
    out = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(rows), out, row_group_size=2)
    return out.getvalue()


WRITERS = {
    "t.csv": as_csv,
    "semicolons.CSV": lambda rows: "\ufeffsep=;\r\n" + as_csv(rows, delimiter=";"),
    "t.tsv.gz": lambda rows: gzip.compress(as_csv(rows, delimiter="\t").encode()),
    "t.jsonl": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "t.parquet": as_parquet,
}
ROWS = [
    {"id": 7, "title": "A, b; c", "url": "http", "body": 'say "hi"\r\nthe 猫'},
    {"id": 8, "title": "", "url": "http", "body": None},
    {"id": 9, "title": "NA", "url": None, "body": "007\tnull"},
]
BOTH = ("--field", "title", "--field", "body")
TOKENS = 'A, b; c\nsay "hi"\nthe 猫\n\n\nNA\n007 null\n'


@pytest.mark.parametrize("name", WRITERS)
def test_fields_give_their_text_from_a_file_or_a_pipe(wordvec, folder, name):
    outcome = wordvec("tokenize", saved(name, WRITERS[name](ROWS)), *BOTH).ok()
    assert (outcome.text, outcome.err.count("warning")) == (TOKENS, 0)
    kind, data = name.lower().split(".")[1], (folder / name).read_bytes()
    assert wordvec("tokenize", "-", *BOTH, "--input-format", kind, stdin=data).ok().text == TOKENS


@pytest.mark.parametrize("name", WRITERS)
def test_the_fields_are_listed_when_none_or_a_wrong_one_is_named(wordvec, name):
    fields = "'id', 'title', 'url', 'body'"
    wordvec("tokenize", saved(name, WRITERS[name](ROWS)), "--field", "text").failed(name, "'text'", fields)
    outcome = wordvec("tokenize", name, name)
    if name == "t.parquet":
        outcome.failed("--field", fields)
    else:
        assert outcome.ok().err.count(fields) == 1
        assert "warning" not in wordvec("tokenize", name, "--input-format", "text").ok().err


@pytest.mark.parametrize("name", WRITERS)
@given(values=st.lists(st.none() | st.text('a猫 ,;"\n\r\t\ufeff', max_size=30), min_size=1, max_size=6))
def test_rows_keep_their_text_place_and_id_however_blocks_fall(folder, monkeypatch, name, values):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 16)
    monkeypatch.setattr(delimited, "_HEADER_BYTES", 24)
    values = [value and value.replace("\ufeff", "\ufeffa") for value in values]
    saved(name, WRITERS[name]([{"id": number, "text": value} for number, value in enumerate(values)]))
    texts, keys, unfinished = [], [], b""
    for block in find_sources(name).read_as(TextOptions(field="text")).blocks(columns=[("--id", "id")]):
        lines, start = block.data.splitlines(keepends=True), 0
        for end in block.row_ends:
            texts.append((unfinished + b"".join(lines[start:end])).decode())
            unfinished, start = b"", end
        unfinished += b"".join(lines[start:])
        keys += block.columns["id"]
    cleaned = (
        (value or "").replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "") for value in values
    )
    assert texts == [value + "\n" for value in cleaned]
    assert keys == list(map(str, range(len(values))))


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
@pytest.mark.parametrize(
    ("lists", "counts"),
    [
        ([["a", "b"], [], None, ["a"]], "a 2\nb 1\n"),
        ([["New York", " a\n"], ["a", None, ""]], "a\t2\nNew York\t1\n"),
        ([[10, 2], [10]], "10 2\n2 1\n"),
    ],
)
def test_a_list_is_a_line_of_ready_tokens(wordvec, name, lists, counts):
    saved(name, WRITERS[name]([{"t": tokens} for tokens in lists]))
    assert wordvec("vocab", name, "--field", "t", "--min-count", 1).ok().text == counts


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("one.csv", "t\na\n\nb", "a\n\nb\n"),
        ("blank.csv", "\nid, t\n1,a\n\n \n2,b\n", "a\nb\n"),
        ("inch.csv", 't,id\n5" disk,1\n', '5" disk\n'),
        ("raw.tsv", 't\tid\n"Hi" she said\t1\n"open\t2\nb\t3\n', '"Hi" she said\n"open\nb\n'),
        ("hint.csv", "sep=;\nt\nHallo, Welt\n", "Hallo, Welt\n"),
        ("case.csv", "ID,T\n1,a b\n,\n2,c\n,\n , \n\n", "a b\n\nc\n"),
        ("case.jsonl", '{"T":"a"}\n', "a\n"),
        ("both.csv", "T,t\na,b\n", "b\n"),
        (
            "lists.csv",
            """id,t\n1,\n2,"['owl', ""it's"", 'a\\\\b']"\n3,[]\n4,['x' 'y']\n""",
            "\nowl it's a\\b\n\nx y\n",
        ),
        ("json.tsv", 't\n["\\u732b", "\\ud842\\udfb7"]\n', "猫 𠮷\n"),
        ("prose.csv", "t\n[deleted]\n[1]\n", "[deleted]\n[1]\n"),
        ("open.tsv", 't\tid\n"open\t2\nb\t3\n', '"open\nb\n'),
        ("vary.jsonl", '{"id":1}\n\n{"t":"a"}\n{"t":["b"]}\n{"t":1.50}\n{"t":NaN}', "\na\nb\n1.50\n\n"),
    ],
)
def test_tables_as_people_save_them(wordvec, name, data, expected):
    assert wordvec("tokenize", saved(name, data), "--field", "t").ok().text == expected


def test_a_table_has_an_encoding(wordvec):
    saved("t.csv", "本文,id\n表 猫,1\n".encode("cp932"))
    assert wordvec("tokenize", "t.csv", "--field", "本文", "--encoding", "cp932").ok().text == "表 猫\n"


@pytest.mark.parametrize(
    ("name", "data", "mentions"),
    [
        ("t.csv", 't,id\n"a\nb",1\n\nc,d,2\n', ["row 2 (line 5)", "3 fields"]),
        ("t.csv", "t,id\n" + "a,1\n" * 300_000 + "b\n", ["row 300001 (line 300002)"]),
        ("t.csv", 't,id\na,1\n"b,2\nc,3\n', ["row 2 (line 3)", "never closes"]),
        ("t.csv", 't,id\n"a,1\n"b",2\n', ["row 1 (line 2)", "closing quote"]),
        ("t.csv", "t,t\na,b\n", ["two fields"]),
        ("t.csv", "Reviews, 2024\n\nid;t\n1;a\n", ["'Reviews', '2024'", "if line 3 is the header"]),
        ("t.csv", "t,id\n", ["no tokens"]),
        ("t.csv", b"t\ncaf\xe9\n", ["line 2", "--encoding"]),
        ("t.csv", 't\n"a\nb"\n' + "x" * 70_000, ["row 2", "65,536 bytes"]),
        ("t.jsonl", '{"t":"a"}\n{"t":"b"\n', ["row 2", "not valid JSON"]),
        ("t.jsonl", '{"t":"a"}\nnull\n', ["row 2", "not an object"]),
        ("t.json", '[{"t":"a"}]', ["row 1", "JSON array"]),
        ("t.jsonl", '{"t":"a"}\n{"t":{"a":1}}\n', ["row 2", "an object"]),
        ("t.jsonl", '{"t":"a"}\n{"t":"a\\u0000"}\n', ["row 2", "NUL"]),
        ("t.jsonl", '{"t":"a"}\n{"t":"\\ud83d"}\n', ["row 2", "--errors"]),
        ("t.parquet", as_parquet([{"t": "a"}])[:-9], ["cut short"]),
        ("t.parquet", as_parquet([{"t": b"a"}, {"t": b"\xe9"}]), ["row 2", "--encoding"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_row_is_named(wordvec, name, data, mentions):
    wordvec("vocab", saved(name, data), "--field", "t").failed(name, *mentions)


def test_a_field_needs_a_table(wordvec):
    wordvec("vocab", "-", "--field", "t", stdin=b"t\na\n").failed("--input-format", status=2)
    with pytest.raises(WordvecError, match=r"id.? needs a table"):
        list(find_sources(saved("c.txt", "a")).read_as(TextOptions()).blocks(columns=[("--id", "id")]))


@pytest.mark.parametrize("name", WRITERS)
def test_any_number_of_columns_are_read_beside_the_text(folder, name):
    saved(f"news/sport/{name}", WRITERS[name](ROWS))
    text, columns = TextOptions(field="body"), [("--id", "id"), ("--by", None), ("--show", "url")]
    found = list(find_sources("news").read_as(text).blocks(columns=columns))
    assert {(block.label, block.relative_path) for block in found} == {
        (f"news/sport/{name}", f"sport/{name}")
    }
    assert [cell for block in found for cell in block.columns["id"]] == ["7", "8", "9"]
    assert [cell for block in found for cell in block.columns["url"]] == ["http", "http", ""]
    with pytest.raises(WordvecError, match=r"no field 'kind' for .*label"):
        list(find_sources("news").read_as(text).blocks(columns=[*columns, ("--label", "kind")]))


@pytest.mark.parametrize(("name", "separator"), [("q.tsv", "\t"), ("q.csv", ",")])
def test_stray_quotes_that_join_rows_get_a_warning_and_a_remedy(wordvec, name, separator):
    saved(name, 'id|t\n0|a\n1|"doctor said\n2|army war\n3|music 12"\n4|bread\n'.replace("|", separator))
    err = wordvec("tokenize", name, "--field", "t").ok().err
    assert "row 2: a quote" in err and "5 rows were read as 3" in err and "--no-quoting" in err
    outcome = wordvec("tokenize", name, "--field", "t", "--no-quoting").ok()
    assert outcome.text == 'a\n"doctor said\narmy war\nmusic 12"\nbread\n'
    assert "warning" not in outcome.err


@pytest.mark.parametrize("name", WRITERS)
def test_rows_are_counted(wordvec, name):
    saved(name, WRITERS[name](ROWS))
    assert "read 6 rows; 2 had no text" in wordvec("tokenize", name, name, *BOTH).ok().err


def test_rows_that_mostly_lack_the_field_get_a_warning(wordvec):
    saved("t.jsonl", '{"t":"a"}\n' + '{"body":"b"}\n' * 3)
    assert (
        "warning: t.jsonl: read 4 rows; 3 had no text" in wordvec("tokenize", "t.jsonl", "--field", "t").err
    )


def cells_of(corpus, name):
    found = find_sources(corpus).read_as(TextOptions(field="t")).blocks(columns=[("--id", name)])
    return [cell for block in found for cell in block.columns[name]]


def test_a_parquet_folder_reads_as_in_pyarrow(wordvec):
    table = pa.table({"t": ["a", "b", "c"], "lang": ["de", "e/n", None]})
    parquet.write_to_dataset(table, "d", partition_cols=["lang"])
    parquet.write_metadata(table.schema, "d/_metadata")
    saved("d/_temporary/part-0.parquet", as_parquet([{"t": "a"}])), saved("d/_SUCCESS", "{}")
    outcome = wordvec("tokenize", "d", "--field", "t").ok()
    assert (outcome.text, "skipped 3 files" in outcome.err) == ("c\na\nb\n", True)
    assert cells_of("d", "lang") == ["", "de", "e/n"]
    assert wordvec("tokenize", "d", "--field", "t", "--where", "lang=de").ok().text == "a\n"


def test_typed_columns_are_read_as_text(folder):
    times = pa.array([10**18, 10**18 + 1], pa.timestamp("ns"))
    table = {"t": ["a", "b"], "at": times, "ok": [True, None], "x": pa.array([0.1, 2.5], pa.float32())}
    parquet.write_table(pa.table(table | {"kind": pd.Categorical(["u", "v"])}), "t.parquet")
    assert cells_of("t.parquet", "at") == ["2001-09-09 01:46:40", "2001-09-09 01:46:40.000000001"]
    found = [cells_of("t.parquet", name) for name in ("ok", "x", "kind")]
    assert found == [["true", ""], ["0.1", "2.5"], ["u", "v"]]


def test_other_files_beside_the_tables_are_skipped_and_named(wordvec):
    others = {"README.txt": b"Hello", "d\\.git\\config": b"x", "Notes.xlsx": as_zip({"mimetype": b""})}
    saved("c.zip", as_zip({"a.csv": b"t\na\n", "Thumbs.db": b"\0", "d\\_b.csv": b"t\nb\n"} | others))
    outcome = wordvec("tokenize", "c.zip", "--field", "t").ok()
    assert outcome.text == "a\nb\n"
    assert "'Notes.xlsx', 'README.txt'" in outcome.err
    wordvec("vocab", saved("c.zip", as_zip(others)), "--field", "t").failed(
        "README.txt", "--input-format", status=2
    )


def test_encode_says_when_its_rows_are_not_the_tables(wordvec):
    encode = ("encode", "--vocab", saved("v", "a 1\n"), "--length", 1, "--field", "t")
    assert "warning" not in wordvec(*encode, saved("t.csv", "t\na\n\na\n")).ok().err
    assert "will not match" in wordvec(*encode, saved("t.csv", 't\n"a\na"\n')).ok().err
