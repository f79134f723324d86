"""What the three training commands share."""

from collections.abc import Callable
from typing import Any

import click

from wordvec_cli.core.options.vector_files import WriteOptions

counted_vocab_option = click.option(
    "--vocab", required=True, metavar="FILE", help="The vocabulary that the co-occurrences were counted with."
)


init_option = click.option(
    "--init",
    metavar="VECTORS",
    help="Start from these vectors, in their dimension, and add the new words to them.  [default: none]",
)


def train_and_save(
    train: Callable[..., Any], inputs: list[object], output: str, writing: WriteOptions, **arguments: Any
) -> None:
    """Call `train` and save its vectors. An output that would harm an input is refused first."""
    from wordvec_cli.api.vector_files import check_vector_output, save_vectors
    from wordvec_cli.streams import check_files

    inputs = [arguments["vocab"], *inputs]
    check_vector_output(output, writing, inputs=inputs, source=arguments.get("init"), same_words=False)
    if "checkpoints" in arguments:
        check_files([], {"-o": output, "--checkpoint": arguments["checkpoints"].checkpoint})
    save_vectors(train(**arguments), output, writing, threads=arguments["run"].threads)
