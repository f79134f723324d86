import hashlib
import html
import re
import shlex
from dataclasses import replace

import pytest

from tests.browser import view
from tests.fairness.samples import planted
from wordvec_cli import api
from wordvec_cli.fairness.findings import headline, summary
from wordvec_cli.formats.tables import TableWriter

ODD = ["<script>alert(1)</script>", '"><img/src=x>', "{{7*7}}", "a" * 200]


@pytest.fixture
def page(wordvec, folder):
    made = planted(260)
    api.Vectors(made.words[:-4] + ODD, made.matrix).save("<v>.bin")
    api.debias("<v>.bin", "fair.bin", pairs="p.txt")
    (folder / "w.txt").write_text("\n".join(ODD))
    wordvec(
        "bias", "<v>.bin", "--after", "fair.bin", "--pairs", "p.txt", "--words", "w.txt", "-o", "r.html"
    ).ok()
    return folder / "r.html"


def test_a_browser_shows_the_verdict_first_and_words_as_text(page):
    for seen in view(page):
        parts = ("What was found", "How sure", "changed and cost", "got worse", "could not be tested")
        places = [
            seen["text"].index(part) for part in (*parts, "Pictures", "Method", "Word lists", "SHA-256")
        ]
        assert places == sorted(places) and "img" not in seen["tags"]
        assert all(word in seen["text"] for word in ODD)
        assert "DirectBias" in seen["unfolded"] and "DirectBias" not in seen["text"]


def test_the_page_holds_the_digest_and_a_command_that_repeats_it(wordvec, folder, page):
    text = page.read_text()
    assert hashlib.sha256((folder / "<v>.bin").read_bytes()).hexdigest() in text
    assert "<script" not in text and text.count("<figure>") == text.count('class="caveat"') == 2
    command = shlex.split(html.unescape(re.search("<pre>(.*?)</pre>", text)[1]))
    wordvec(*command[1:]).ok()
    assert (folder / command[-1]).read_text() == text


def test_a_notebook_shows_the_page_with_its_lists_credits(folder):
    report = api.measure_bias(planted(20, names=["she", "he"]), output="r.html")
    assert report._repr_html_() == (folder / "r.html").read_text()
    assert "Bolukbasi" in report._repr_html_() and "HolisticBias" not in report._repr_html_()


@pytest.mark.parametrize(
    ("after", "said"),
    [
        ((0.5, -0.01, 0.7), "did not clearly reduce"),
        ((0.3, 0.2, 0.4), "reduced"),
        ((0, -0.1, 0.1), "any longer"),
    ],
)
def test_a_bias_that_merely_stops_being_significant_is_not_called_gone(after, said):
    scores = api.Change(api.Prediction(0.6, 0.1, 0.8), api.Prediction(*after))
    outside = api.OutsideEvidence(source="s", words=40, missing=[], prediction=scores, control=None)
    assert said in headline(replace(api.measure_bias("d.txt", "d.txt", pairs="p.txt"), outside=outside))


def test_a_terminal_gets_the_verdict_first(wordvec, monkeypatch):
    start = TableWriter.__init__
    monkeypatch.setattr(
        TableWriter, "__init__", lambda self, stream, kind, _: start(self, stream, kind, True)
    )
    text = wordvec("bias", "d.txt", "--pairs", "p.txt").ok().text
    assert text.startswith("Too little could be tested") and "\n\nsection " in text


@pytest.mark.parametrize(
    ("effect", "p", "said", "worse"),
    [
        (0.1, 0.4, "any longer", "No measure got clearly worse."),
        (1.0, 0.01, "remains", "No measure got clearly worse."),
        (1.5, 0.001, "remains", "The t test finds a stronger link than before."),
        (-1.0, 0.99, "remains", "The t test now finds the opposite link."),
    ],
)
def test_the_summary_says_what_got_worse(effect, p, said, worse):
    score = api.Change(api.WeatScore(1.0, 1.0, 0.01), api.WeatScore(effect, effect, p))
    report = api.measure_bias("d.txt", "d.txt", pairs="p.txt")
    report = replace(report, weat=[api.WeatResult("t", list("XYAB"), [], score)])
    assert said in headline(report) and summary(report)["What got worse"] == [worse]
    costly = replace(report, quality={"analogies": api.Change(0.41, 0.38)})
    assert "The score on word analogies fell by 3.0 points." in summary(costly)["What got worse"]
