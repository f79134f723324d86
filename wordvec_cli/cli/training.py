"""What the three training commands share."""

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


def check_outputs(
    output: str,
    writing: WriteOptions,
    inputs: list[object],
    checkpoint: str | None = None,
    init: str | None = None,
) -> None:
    """Refuse an output that cannot be written, or would harm an input. It may replace `init`."""
    from wordvec_cli.api.vector_files import check_vector_output
    from wordvec_cli.streams.clashes import check_apart

    check_vector_output(output, writing, inputs=inputs, source=init, same_words=False)
    if checkpoint is not None:
        check_apart(output, checkpoint, "--checkpoint")
