"""How documents are named and searched."""

from dataclasses import dataclass

from wordvec_cli.core.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class DocumentOptions(Options):
    id: str | None = option(
        None, "Name each row of a table by this field.", metavar="FIELD", shown_default="numbers from 1"
    )


@dataclass(frozen=True, kw_only=True)
class SearchOptions(DocumentOptions):
    count: int = option(10, "Documents to list.", minimum=1, flag="-n")
