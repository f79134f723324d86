"""Counting and the trainers."""
