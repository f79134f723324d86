"""`wordvec info`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.main import one_line
from wordvec_cli.core.options.vector_files import ReadOptions

_JSON_VERSION = 1


@subcommand("info", "wordvec info vectors.txt", "wordvec info cooccur.bin --json")
@click.argument("file")
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
@output_option
@options("reading", ReadOptions)
def command(file: str, as_json: bool, output: str, reading: ReadOptions) -> None:
    """Describe a file: vectors, a vocabulary, co-occurrences, a checkpoint or a .meta.json.

    The file is read and checked as other commands would, so a damaged one gets an error. Lines that start
    with "meta." say how it was made.
    """
    from wordvec_cli.api.info import describe_file
    from wordvec_cli.streams import check_output, open_output

    check_output(output)
    facts = describe_file(file, reading)
    if as_json:
        text = json.dumps({"version": _JSON_VERSION} | facts, ensure_ascii=False) + "\n"
    else:
        text = "".join(f"{one_line(name)}\t{one_line(value)}\n" for name, value in _flattened(facts))
    with open_output(output) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def _flattened(facts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, " ".join(map(_shown, value)) if isinstance(value, list) else _shown(value)


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
