"""The commands that train vectors."""

from collections.abc import Callable
from typing import Any

import click

from wordvec_cli import api
from wordvec_cli.cli.building import corpus_options, flag, options, output_option, subcommand
from wordvec_cli.core.messages import OptionError
from wordvec_cli.core.options import training
from wordvec_cli.core.options.base import ThreadOptions
from wordvec_cli.core.options.corpus import VocabOptions
from wordvec_cli.core.options.vector_files import WriteOptions

counted_vocab_option = flag(
    "--vocab FILE", "The vocabulary that the co-occurrences were counted with.", required=True
)


init_option = flag(
    "--init VECTORS",
    "Start from these vectors, in their dimension, and add the new words to them.  [default: none]",
)


def train_and_save(
    train: Callable[..., Any], inputs: list[object], output: str, writing: WriteOptions, **arguments: Any
) -> None:
    """Call `train` and save its vectors. An output that would harm an input is refused first."""
    from wordvec_cli.api.vectors import check_vector_output
    from wordvec_cli.streams import check_files

    inputs = [arguments["vocab"], *inputs]
    check_vector_output(output, writing, inputs=inputs, source=arguments.get("init"), same_words=False)
    if "checkpoints" in arguments:
        check_files([], {"-o": output, "--checkpoint": arguments["checkpoints"].checkpoint})
    train(**arguments).save(output, writing, threads=arguments["run"].threads)


@subcommand(
    "wordvec train-sgns books/ --tokenizer words --lowercase -o vectors.txt",
    "wordvec train-sgns corpus.txt --preset best -o vectors.safetensors",
    "wordvec train-sgns notes.txt --init published.bin --freeze -o more.bin",
)
@output_option
@flag("--vocab FILE", "Train these words.  [default: count them from the corpus]")
@options("limits", VocabOptions)
@options("options", training.SgnsOptions)
@corpus_options(training.TrainRunOptions)
@init_option
@options("moving", training.InitOptions)
@options("writing", WriteOptions)
@options("checkpoints", training.CheckpointOptions)
def train_sgns(output: str, writing: WriteOptions, **arguments: Any) -> None:
    """Train word2vec or fastText vectors on a corpus.

    CORPUS is any mix of files, folders and - for standard input, compressed or not. A line is a sentence:
    no window crosses its end.

    Skip-gram with negatives writes the same bytes at any thread count, with subwords too. CBOW and the two
    softmaxes share their weights without locks, and repeat exactly only with --threads 1.
    """
    from wordvec_cli.formats.vectors.saving import output_format

    keep_ngrams = output_format(output, writing) == "safetensors"
    if arguments["options"].keep_contexts and not keep_ngrams:
        is_given = "keep_contexts" in arguments["options"].explicit
        cause = "--keep-contexts" if is_given else "--preset items, unless you give --no-keep-contexts,"
        raise OptionError(f"{cause} needs an output that can hold the contexts; use -o FILE.safetensors")
    inputs = [*arguments["corpus"], *arguments["text"].files]
    train_and_save(api.train_sgns, inputs, output, writing, keep_ngrams=keep_ngrams, **arguments)


@subcommand("wordvec train-glove cooccur.bin --vocab vocab.txt --dim 50 -o glove.txt")
@click.argument("cooccurrences", metavar="COOCCUR")
@counted_vocab_option
@output_option
@options("options", training.GloveOptions)
@init_option
@options("moving", training.InitOptions)
@options("writing", WriteOptions)
@options("checkpoints", training.CheckpointOptions)
@options("run", training.GloveRunOptions)
def train_glove(**arguments: Any) -> None:
    """Train GloVe vectors on co-occurrences.

    COOCCUR comes from 'wordvec cooccur' or from Stanford's tools, and needs no shuffling. The output has
    the same bytes at any thread count and any --memory.
    """
    train_and_save(api.train_glove, [arguments["cooccurrences"]], **arguments)


@subcommand(
    "wordvec cooccur corpus.txt --vocab vocab.txt --window 5 -o cooccur.bin",
    "wordvec train-svd cooccur.bin --vocab vocab.txt -o svd.txt",
)
@click.argument("cooccurrences", metavar="COOCCUR")
@counted_vocab_option
@output_option
@options("options", training.SvdOptions)
@options("writing", WriteOptions)
@options("run", ThreadOptions)
def train_svd(**arguments: Any) -> None:
    """Factorise the positive PMI of co-occurrences.

    COOCCUR comes from 'wordvec cooccur'; a small window suits this method. The vectors have length 1.
    """
    train_and_save(api.train_svd, [arguments["cooccurrences"]], **arguments)
