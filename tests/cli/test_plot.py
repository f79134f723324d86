import itertools
import os
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.analysis.samples import V, as_text, random_vectors
from wordvec_cli.api.plot import plot_words
from wordvec_cli.core.options.queries import PlotOptions
from wordvec_cli.figures import drawing as figures
from wordvec_cli.figures.word_map import place_labels

WORDS = ["$x$", "<b>", "$\\frac$", "a&b", "-ish", "bell\x07", "w" * 99]


@pytest.fixture(autouse=True)
def files(folder):
    (folder / "v.txt").write_bytes(V)
    (folder / "odd.txt").write_bytes(as_text(random_vectors(WORDS)))


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_labels_stay_text(wordvec, folder):
    outcome = wordvec("plot", "odd.txt", "-ish", "--title", "$5 & $6", "-o", "p.svg").ok()
    assert outcome.err == ""
    assert texts((folder / "p.svg").read_bytes()) > {*WORDS[:5], "bell\\x07", "w" * 39 + "…", "$5 & $6"}


def test_pairs_get_arrows_and_no_neighbours(wordvec, folder):
    (folder / "pairs.csv").write_text("c,d\n")
    (folder / "words.txt").write_text("a\nb\nc\nd\n")
    paired = wordvec("plot", "v.txt", "--pair", "a", "b", "--pairs", "pairs.csv", "--format", "svg").ok()
    plain = wordvec("plot", "v.txt", "--words", "words.txt", "-n", 0, "--format", "svg").ok()
    assert texts(paired.out) == texts(plain.out) > set("abcd")
    assert (paired.text.count("fill: #999999"), plain.text.count("fill: #999999")) == (2, 0)


@pytest.mark.parametrize(("name", "start"), [("p.png", b"\x89PNG"), ("p.svg", b"<?xml")])
def test_the_same_bytes_with_no_writable_home(wordvec, wordvec_process, folder, name, start):
    wordvec("plot", "v.txt", "a", "-o", name).ok()
    homeless = {key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "MPL"))}
    homeless["HOME"] = str(folder / "v.txt" / "home")
    assert wordvec_process("plot", "v.txt", "a", "-o", f"again-{name}", env=homeless).ok().err == ""
    assert (folder / name).read_bytes().startswith(start)
    assert (folder / name).read_bytes() == (folder / f"again-{name}").read_bytes()


def test_a_missing_font_is_named_once(wordvec, folder, monkeypatch):
    monkeypatch.setattr(figures, "_installed_families", list)
    (folder / "ja.txt").write_bytes(as_text(random_vectors(["女王", "猫"])))
    (warning,) = wordvec("plot", "ja.txt", "女王", "-o", "p.png").ok().err.splitlines()
    assert "'女王'" in warning
    assert "Noto Sans CJK JP" in warning


def test_a_font_installed_later_is_found(wordvec, folder, monkeypatch):
    """STIX, which comes with Matplotlib, has a letter that the base font lacks."""
    from matplotlib import font_manager

    stix = font_manager.findfont("STIXGeneral")
    others = [font for font in font_manager.fontManager.ttflist if font.name != "STIXGeneral"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", others)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(stix)])
    (folder / "script.txt").write_bytes(as_text(random_vectors(["\U0001d49c"])))
    outcome = wordvec("plot", "script.txt", "\U0001d49c", "--format", "svg").ok()
    assert (outcome.err, "STIXGeneral" in outcome.text) == ("", True)


def test_refusals_leave_no_picture(wordvec, folder, monkeypatch):
    wordvec("plot", "v.txt", "A", "--pair", "b", "nope", "-o", "p.png").failed("'A'", "mean 'a'", "'nope'")
    wordvec("plot", "v.txt", "-o", "p.png").failed("nothing to draw", status=2)
    wordvec("plot", "v.txt", "a", "b", "-n", 600, "-o", "p.png").failed("1,000 words", status=2)
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    wordvec("plot", "v.txt", "a", "-o", "p.png").failed("'plot' extra", sys.executable, '"matplotlib>=')
    assert not (folder / "p.png").exists()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("projection", ["pca", "tsne"])
@pytest.mark.parametrize(("words", "dim"), [(1, 4), (2, 4), (6, 1), (12, 4)])
def test_few_words_or_dimensions(words, dim, projection):
    points = plot_words(random_vectors(words, dim), "w0", "p.svg", options=PlotOptions(projection=projection))
    assert np.isfinite(list(points.values())).sum() == 2 * min(words, 9)


def test_python_gets_the_figure_and_needs_no_file(folder):
    drawn = plot_words(random_vectors(4), ["w0"], pairs=np.array([["w1", "w2"]]))
    assert {text.get_text() for text in drawn.figure.axes[0].texts} >= set(drawn) == {"w0", "w1", "w2", "w3"}
    assert drawn._repr_png_().startswith(b"\x89PNG")
    assert sorted(os.listdir()) == ["odd.txt", "v.txt"]


def test_three_points_keep_their_distances():
    vectors = random_vectors(3)
    points = plot_words(vectors, "w0", "p.svg")
    for a, b in itertools.combinations(points, 2):
        apart = vectors[a] / np.linalg.norm(vectors[a]) - vectors[b] / np.linalg.norm(vectors[b])
        assert np.hypot(*np.subtract(points[a], points[b])) == pytest.approx(np.linalg.norm(apart), abs=1e-5)


def test_crowded_labels_keep_apart_and_on_the_page():
    points = np.random.default_rng(1).normal(900, 10, (20, 2))
    size, page = np.array([80, 20]), np.array([[0, 0], [1000, 1000]])
    centres = place_labels(points, np.tile(size, (20, 1)), points, page, 8)
    assert all((np.abs(a - b) >= size).any() for a, b in itertools.combinations(centres, 2))
    assert (centres + size / 2 <= page[1]).all()
