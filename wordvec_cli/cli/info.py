"""`wordvec info`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import click

from wordvec_cli.cli.building import options, subcommand, table_options
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.quoting import one_line

_JSON_VERSION = 1


@subcommand("info", "wordvec info vectors.txt", "wordvec info cooccur.bin --json")
@click.argument("file")
@table_options()
@options("reading", ReadOptions)
def command(file: str, output: str, format: str, reading: ReadOptions) -> None:
    """Describe a file: vectors, a vocabulary, co-occurrences, a checkpoint, an index, a model or metadata.

    The file is read and checked as other commands would, so a damaged one gets an error. Lines that start
    with "meta." say how it was made.
    """
    from wordvec_cli.api.info import describe_file
    from wordvec_cli.api.vector_files import vector_inputs
    from wordvec_cli.formats.tables import open_table
    from wordvec_cli.streams import META_SUFFIX, check_output

    check_output(output, inputs=vector_inputs(file, file.removesuffix(META_SUFFIX)))
    facts = describe_file(file, reading)
    with open_table(output, format) as table:
        if format == "json":
            table.write_json({"version": _JSON_VERSION} | facts)
        else:
            table.write((one_line(name), one_line(value)) for name, value in _flattened(facts))


def _flattened(facts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, " ".join(map(_shown, value)) if isinstance(value, list) else _shown(value)


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
