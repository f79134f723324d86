"""The commands that convert and describe files."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import click

from wordvec_cli import api
from wordvec_cli.cli.building import flag, options, output_option, subcommand, table_options
from wordvec_cli.core.messages import one_line
from wordvec_cli.core.options.base import ThreadOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions

_JSON_VERSION = 1


@subcommand(
    "wordvec convert glove.6B.50d.txt -o glove.safetensors",
    "wordvec convert cc.en.300.bin.gz --top 10000 -o projector.tsv",
    "wordvec convert vectors.bin --words vocab.txt --dim 100 --dtype int8 -o small.safetensors",
)
@click.argument("vectors")
@output_option
@flag("--top N", "Read only the first N rows.  [default: all]", type=int)
@flag("--words FILE", "Keep only the words of a list or of a vocabulary.")
@flag("--dim N", "Shrink to N dimensions, by PCA.  [default: all]", type=int)
@flag(
    "--part",
    "Write only the input or the context vectors that --keep-contexts stored.",
    type=click.Choice(["inputs", "contexts"]),
)
@options("writing", WriteOptions)
@options("reading", ReadOptions)
@options("run", ThreadOptions)
def convert(vectors: str, run: ThreadOptions, **arguments: Any) -> None:
    """Write vectors in another format, or with fewer words, dimensions or bits.

    VECTORS is word2vec text or binary, GloVe text, safetensors or a fastText model, compressed or not.
    A .safetensors output opens at once, and is the only one that keeps n-grams and context vectors.
    Beside NAME.npy go the words in NAME.words.txt, and beside NAME.tsv the projector's labels in
    NAME.words.tsv. Add .gz, .bz2, .xz or .zst to compress.
    """
    api.convert_vectors(vectors, threads=run.threads, **arguments)


@subcommand("wordvec info vectors.txt", "wordvec info cooccur.bin --json")
@click.argument("file")
@table_options()
@options("reading", ReadOptions)
def info(file: str, output: str, format: str, reading: ReadOptions) -> None:
    """Describe a file: vectors, a vocabulary, co-occurrences, a checkpoint, an index, a model or metadata.

    The file is read and checked as other commands would, so a damaged one gets an error. Lines that start
    with "meta." say how it was made.
    """
    from wordvec_cli.api.vectors import vector_inputs
    from wordvec_cli.formats.tables import open_table
    from wordvec_cli.streams import META_SUFFIX, check_output

    check_output(output, inputs=vector_inputs(file, file.removesuffix(META_SUFFIX)))
    facts = api.describe_file(file, reading)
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
