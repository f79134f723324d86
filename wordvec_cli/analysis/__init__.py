"""Queries and evaluation."""
