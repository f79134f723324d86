"""Corpus sources, tokenisers, phrases and padding."""
