"""Moved to `source`."""

from wordvec_cli.formats.vectors.source import Detected

__all__ = ["Detected"]
