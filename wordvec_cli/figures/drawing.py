"""Matplotlib, set up once for every picture: PNG or SVG, the same bytes each time, and text kept as text."""

import base64
import importlib
import io
import logging
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from wordvec_cli.core.messages import import_extra, log, quoted
from wordvec_cli.streams import PathLike, check_output, choose_format, open_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 150

_BASE_FONT = "DejaVu Sans"  # comes with Matplotlib
_JAPANESE_FONTS = ("Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Meiryo", "IPAPGothic")
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # `$x$` is a word
    "svg.fonttype": "none",
    "svg.hashsalt": "wordvec",
}
_UNDRAWABLE = ("Cc", "Cs", "Cn", "Zl", "Zp")  # controls, stray bytes, non-characters and line breaks
_FORMATS = {".png": "png", ".svg": "svg"}
_NO_STAMP = {"png": {"Software": None}, "svg": {"Creator": None, "Date": None}}


class Picture:
    """A result that has a Matplotlib `figure`, and shows in a notebook as that picture."""

    figure: "Figure"

    def _repr_png_(self) -> bytes:
        return rendered(self.figure)


def check_figure(path: PathLike | None, format: str | None = None) -> None:
    """Fail now, before any work, if the picture could not be drawn or written."""
    if path is not None:
        check_output(path, binary=choose_format(path, format, _FORMATS, "png", warn=False) == "png")
    with _silenced():
        import_extra("matplotlib.figure", "plot", "drawing a picture")


def label(word: str, longest: int = 40) -> str:
    """Return a word fit to be drawn: cut if it is very long, with characters that SVG forbids escaped."""
    shown = word if len(word) <= longest else word[: longest - 1] + "…"
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _UNDRAWABLE else char for char in shown)


@contextmanager
def drawing(
    path: PathLike | None, labels: Iterable[str], inches: tuple[float, float], format: str | None = None
) -> Iterator["Figure"]:
    """Give a figure to draw on, and save it whole if the block succeeds and there is a `path`.

    `labels` are the user's texts that will be drawn, each passed through `label`. They choose the fonts.
    """
    check_figure(path, format)
    with _silenced():
        from matplotlib import style
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        with style.context(["default", _SETTINGS | {"font.family": _fonts_for(list(labels))}]):
            figure = Figure(figsize=inches, dpi=DPI)
            FigureCanvasAgg(figure)
            yield figure
    if path is not None:
        kind = choose_format(path, format, _FORMATS, "png")
        picture = rendered(figure, kind)
        with open_output(path, binary=kind == "png") as stream:
            stream.write(picture)


def rendered(figure: "Figure", kind: str = "png") -> bytes:
    """Return a figure as the bytes of a PNG or SVG file."""
    from matplotlib import style

    picture = io.BytesIO()
    with _silenced(), style.context(["default", _SETTINGS]):
        figure.savefig(picture, format=kind, dpi=DPI, metadata=_NO_STAMP[kind])
    return picture.getvalue()


def data_address(figure: "Figure") -> str:
    """Return a figure as a URL that holds its PNG."""
    return "data:image/png;base64," + base64.b64encode(rendered(figure)).decode()


@contextmanager
def _silenced() -> Iterator[None]:
    """Silence Matplotlib's warnings about a read-only home and missing glyphs. It copes with both."""
    theirs = logging.getLogger("matplotlib")
    level = theirs.level
    theirs.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"Glyph \d+ .*missing|Matplotlib currently does not support")
            yield
    finally:
        theirs.setLevel(level)


def _fonts_for(labels: list[str]) -> list[str]:
    """Return font families that together draw every label. Warn if the machine lacks one."""
    families = [_BASE_FONT]
    missing = _not_in(_BASE_FONT, set("".join(labels)))
    for family in _installed_families() if missing else ():
        if missing and (fewer := _not_in(family, missing)) != missing:
            families.append(family)
            missing = fewer
    if missing:
        example = next(text for text in labels if not missing.isdisjoint(text))
        log.warning(
            "no installed font can draw %s, so it may show as boxes; for Japanese or Chinese, install the "
            "ja or zh extra, which has Noto Sans CJK JP, and for other scripts their Noto font",
            quoted(example),
        )
    return [*families, "sans-serif"]  # the last is for whatever shows an SVG


def _installed_families() -> list[str]:
    """Return the families of the installed fonts, Japanese first."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    # Matplotlib lists fonts once and never again, so it misses one installed on our advice.
    installed = set(findSystemFonts())
    with suppress(ImportError):  # the ja and zh extras bring this font, which has both scripts
        installed.add(str(importlib.import_module("noto_cjk_sans_jp_regular").FONT_PATH))
    for path in sorted(installed - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):  # damaged, or bitmaps only
            fontManager.addfont(path)
    names = {font.name for font in fontManager.ttflist if font.fname in installed}
    others = sorted(name for name in names if "lastresort" not in name.lower().replace(" ", ""))
    return [name for name in _JAPANESE_FONTS if name in names] + others


def _not_in(family: str, characters: set[str]) -> set[str]:
    from matplotlib.font_manager import FontProperties, findfont, get_font

    font = get_font(findfont(FontProperties(family=[family])))
    return {char for char in characters if not font.get_char_index(ord(char))}
