"""What the three training commands share."""

import os

import click

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.vector_files import WriteOptions

counted_vocab_option = click.option(
    "--vocab", required=True, metavar="FILE", help="The vocabulary that the co-occurrences were counted with."
)


def check_outputs(
    output: str, writing: WriteOptions, checkpoint: str | None = None, *inputs: str | None
) -> None:
    """Refuse an output that cannot be written, and a checkpoint that would overwrite another named file."""
    from wordvec_cli.api.vector_files import check_vector_output

    check_vector_output(output, writing)
    others = {os.path.realpath(path) for path in (output, *inputs) if path is not None}
    if checkpoint is not None and os.path.realpath(checkpoint) in others:
        raise OptionError(
            f"--checkpoint {checkpoint} is also an input or the output; give it a name of its own"
        )
