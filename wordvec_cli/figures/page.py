"""Fills in the templates of resources/pages: reports as single HTML files, with no script and no network."""

import hashlib
import os
import shlex
from functools import cache
from typing import TYPE_CHECKING, Any

from wordvec_cli.core.messages import for_terminal
from wordvec_cli.core.options.base import Options
from wordvec_cli.core.version import VERSION
from wordvec_cli.figures.drawing import data_address
from wordvec_cli.streams import STANDARD, PathLike, is_path, is_regular_file, open_output

if TYPE_CHECKING:
    from jinja2 import Environment


def render_page(template: str, **values: Any) -> str:
    """Return the page as text. Every value is escaped, and a name that is not given is an error."""
    page = _environment().get_template(template).render(version=VERSION, **values)
    return for_terminal(page).encode(errors="backslashreplace").decode()


def write_page(path: PathLike, page: str) -> None:
    with open_output(path) as stream:
        stream.write(page.encode())


def file_digest(source: object) -> str | None:
    """The file's SHA-256, as `sha256sum` gives it, or None for a pipe, a folder or a Python value."""
    if not is_path(source) or os.fspath(source) == STANDARD or not is_regular_file(source):
        return None
    with open(source, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def command_line(*parts: object) -> str:
    """The shell command that repeats a run, from its arguments and its groups of options.

    A group gives a flag for each value that the user set. Data that came from Python is shown as FILE.
    """
    words = ["wordvec"]
    for part in parts:
        if not isinstance(part, Options):
            words.append(os.fspath(part) if is_path(part) else "FILE")
            continue
        for spec in part.specs():
            if (value := part.explicit.get(spec.name)) is None or value is spec.default:
                continue
            if spec.kind is bool:
                words.append(spec.spelling if value else f"--no-{spec.spelling[2:]}")
                continue
            for one in value if spec.repeatable and isinstance(value, tuple | list) else [value]:
                words += [spec.spelling, str(one) if is_path(one) or isinstance(one, int | float) else "FILE"]
    return shlex.join(words)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("wordvec_cli.resources", "pages")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"png": data_address, "figure": format}
    return environment
