"""Corpus sources, tokenisers, token ids and padding."""
