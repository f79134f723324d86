"""Moved to `streams.decoding`."""

from wordvec_cli.streams.decoding import count_byte, decoded

__all__ = ["count_byte", "decoded"]
