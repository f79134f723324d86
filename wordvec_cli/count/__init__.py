"""Counting words, co-occurrences and phrases."""
