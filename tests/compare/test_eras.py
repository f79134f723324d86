import csv
import json
import textwrap

import pytest

from tests.compare.samples import lines, table
from wordvec_cli import api
from wordvec_cli.figures import drawing
from wordvec_cli.text import blocks

BANKS = {"1800": "river", "1850": "river", "1900": "money"}


@pytest.fixture
def eras(folder):
    """`bank` changes in the last era, where `1999` arrives; `steam` is only in the first."""
    extras = {"1800": " steam", "1850": "", "1900": " 1999"}
    texts = {name: [line + extras[name] for line in lines(int(name), bank)] for name, bank in BANKS.items()}
    for name, own in texts.items():
        (folder / name).write_text("\n".join(own))
    with open(folder / "all.csv", "w", newline="") as file:
        rows = [(f"3/4/{name}", name, texts[name][at]) for at in range(120) for name in reversed(BANKS)]
        csv.writer(file).writerows([("date", "year", "text"), *rows, ("", "", "bank")])
    return texts


def test_many_eras_come_from_corpora_or_from_a_column(wordvec, eras, monkeypatch):
    outcome = wordvec("compare", *eras, "--threads", 1)
    first = table(outcome)[0]
    per_era = [f"{column}_{name}" for column in ("count", "neighbors") for name in eras]
    assert list(first) == ["word", "change", "p", "q", "when", *per_era]
    assert [first[column][:5] for column in ["word", "when", *per_era]] == [
        *("bank", "1900", "60", "60", "60", "river", "river", "money")
    ]
    assert "2 words are common on one side" in outcome.err and "--frequency" in outcome.err
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4000)
    by_date = wordvec("compare", "all.csv", "--field", "text", "--by", "date", "--cut", "1850,1900,2000")
    assert list(table(by_date)[0])[5:8] == ["count_before-1850", "count_1850-1899", "count_1900-1999"]
    assert "left out 1 rows" in by_date.err and "without text: 'from-2000'" in by_date.err
    assert wordvec("compare", "all.csv", "--field", "text", "--by", "year", "--threads", 3).out == outcome.out


def test_a_word_may_be_absent_from_an_era_and_has_a_time_line(eras, folder):
    found = api.compare_corpora(
        {"none": [line.split() for line in lines(0, None)], "old": "1800", "new": "1900"}, plot="bank.svg"
    )
    assert found["bank"][4:6] == ("new", {"none": 0, "old": 60, "new": 60})
    assert found["bank"].neighbors["none"] == []
    _, old, new = found.plot("bank").stages
    assert old.distance == 0 and new.distance > 2 * new.chance
    picture = (folder / "bank.svg").read_text()
    assert all(text in picture for text in ("Distance from old", "shifts most in new", "river", "money"))


def test_frequency_lists_what_arrived_and_vanished(wordvec, eras):
    rows = table(wordvec("compare", *eras, "--frequency"))
    assert {(row["word"], row["trend"], row["peak"]) for row in rows[:2]} == {
        ("steam", "vanished", "1800"),
        ("1999", "arrived", "1900"),
    }
    assert float(rows[1]["change"]) > 7 and float(rows[2]["change"]) < 1
    assert all(row["trend"] == "" for row in rows if float(row["q"]) > 0.05)
    bank = next(row for row in rows if row["word"] == "bank")
    assert float(bank["rate_1850"]) == pytest.approx(1e6 * 60 / (120 * 11 + 60), abs=0.1)


def test_skipped_words_leave_the_table(wordvec, eras, folder):
    (folder / "stop.txt").write_text("Steam\n")
    skips = ["--skip", "numbers", "--skip", "stop.txt"]
    outcome = wordvec("compare", "1800", "1900", "--frequency", "--lowercase", *skips)
    words = {row["word"] for row in table(outcome)}
    assert "money1" in words and not words & {"steam", "1999"} and "left out 2 words" in outcome.err
    assert "bank" not in api.compare_corpora("1800", "1900", skip=["bank", "absent"])


def test_quotations_are_whole_sentences_with_their_places(wordvec, folder, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1 << 13)
    sentences = {bank: [f"Mr. {line}, <b>." for line in lines(1, bank)] for bank in ("river", "money")}
    paragraphs = [" ".join(sentences["river"][at : at + 4]) for at in range(0, 120, 4)]
    wrapped = "\n\n".join(textwrap.fill(paragraph, 60) for paragraph in paragraphs)
    (folder / "a.txt").write_text(wrapped)
    rows = ["Title\n" + " ".join(sentences["money"][at : at + 4]) for at in range(0, 120, 4)]
    (folder / "b.jsonl").write_text("".join(json.dumps({"text": row}) + "\n" for row in rows))

    flags = ["--tokenizer", "words", "--quotes", 3, "--json"]
    for corpus, field, bank in [("a.txt", [], "river"), ("b.jsonl", ["--field", "text"], "money")]:
        report = json.loads(wordvec("compare", corpus, corpus, *field, *flags).ok().text)
        for row in report["words"]:
            assert len({quote["text"] for quote in row["quotes_b"]}) == 3
            assert all(row["word"] in quote["text"] for quote in row["quotes_b"])
        for quote in next(row for row in report["words"] if row["word"] == "bank")["quotes_a"]:
            assert quote["text"] in sentences[bank] and quote["file"] == corpus
            cited = (rows[quote["row"] - 1] if field else wrapped).split("\n")[quote["line"] - 1 :]
            assert 0 <= " ".join(cited).find(quote["text"]) < len(cited[0])


def test_quotations_show_the_usual_sense_of_their_era(folder):
    mixed = {
        usual: [line.split() for line in [*lines(2, rare, 20), *lines(1, usual)]]
        for usual, rare in [("river", "money"), ("money", "river")]
    }
    quotes = api.compare_corpora(mixed, options=api.CompareOptions(quotes=2)).quotes("bank")
    assert [quote.era for quote in quotes] == ["river", "river", "money", "money"]
    assert all(quote.era in quote.text for quote in quotes)


def test_the_page_has_time_lines_and_quotations_as_text(wordvec, eras, folder):
    (folder / "1900").write_text("\n".join(f"{line} <script>" for line in eras["1900"]))
    (folder / "words.txt").write_text("bank\n")
    wordvec("compare", *eras, "--words", "words.txt", "-o", "report.html").ok()
    page = (folder / "report.html").read_text()
    assert page.count("<blockquote>") == 6 and page.count("data:image/png") == 1 and "1900: line " in page
    assert "&lt;script&gt;" in page and "<script" not in page


def test_japanese_names_are_skipped_and_labels_need_no_system_font(wordvec, folder, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    for name, verb in {"甲": "見る", "乙": "描く"}.items():
        (folder / name).write_text(
            "".join(f"東京で{n}匹の猫を{n * 7}回{verb}。\n" for n in range(60)), "utf-8"
        )
    flags = ["--tokenizer", "ja", "--skip", "names", "--skip", "助詞", "--plot", "p.png", "--plot-word", "猫"]
    outcome = wordvec("compare", "甲", "乙", "--frequency", *flags)
    words = {row["word"] for row in table(outcome)}
    assert {"猫", "見る"} <= words and not words & {"東京", "を", "の"} and "font" not in outcome.err
    assert drawing._fonts_for(["猫", "语言"])[1] == "Noto Sans CJK JP"
