"""Tokenising, counting and writing text."""
