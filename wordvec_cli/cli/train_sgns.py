"""`wordvec train-sgns`."""

from typing import Any

import click

from wordvec_cli.cli.building import options, output_option, subcommand
from wordvec_cli.cli.training import init_option, train_and_save
from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.run import TrainRunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.options.training import CheckpointOptions, InitOptions, SgnsOptions
from wordvec_cli.core.options.vector_files import WriteOptions


@subcommand(
    "train-sgns",
    "wordvec train-sgns books/ --tokenizer words --lowercase -o vectors.txt",
    "wordvec train-sgns corpus.txt --preset best -o vectors.safetensors",
    "wordvec train-sgns notes.txt --init published.bin --freeze -o more.bin",
)
@click.argument("corpus", nargs=-1, required=True)
@output_option
@click.option("--vocab", metavar="FILE", help="Train these words.  [default: count them from the corpus]")
@options("limits", VocabOptions)
@options("options", SgnsOptions)
@options("text", TextOptions)
@init_option
@options("moving", InitOptions)
@options("writing", WriteOptions)
@options("checkpoints", CheckpointOptions)
@options("run", TrainRunOptions)
def command(output: str, writing: WriteOptions, **arguments: Any) -> None:
    """Train word2vec or fastText vectors on a corpus.

    CORPUS is any mix of files, folders and - for standard input, compressed or not. A line is a sentence:
    no window crosses its end.

    Skip-gram with negatives writes the same bytes at any thread count, with subwords too. CBOW and the two
    softmaxes share their weights without locks, and repeat exactly only with --threads 1.
    """
    from wordvec_cli.api.training import train_sgns
    from wordvec_cli.formats.vectors.saving import output_format

    keep_ngrams = output_format(output, writing) == "safetensors"
    if arguments["options"].keep_contexts and not keep_ngrams:
        is_given = "keep_contexts" in arguments["options"].explicit
        cause = "--keep-contexts" if is_given else "--preset items, unless you give --no-keep-contexts,"
        raise OptionError(f"{cause} needs an output that can hold the contexts; use -o FILE.safetensors")
    inputs = [*arguments["corpus"], *arguments["text"].files]
    train_and_save(train_sgns, inputs, output, writing, keep_ngrams=keep_ngrams, **arguments)
