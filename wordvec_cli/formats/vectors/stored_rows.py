"""Moved to `saving`."""

from wordvec_cli.formats.vectors.saving import _VALUES_AT_ONCE, StoredRows
from wordvec_cli.formats.vectors.saving import write_vectors as write_stored_rows

__all__ = ["_VALUES_AT_ONCE", "StoredRows", "write_stored_rows"]
