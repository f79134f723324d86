"""Chooses the options of a preset that depend on the corpus."""

from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.text.token_ids import TokenIds


def settled(options: SgnsOptions, corpus: TokenIds) -> SgnsOptions:
    return options
