"""Bias directions, debiasing methods and measures."""
