"""Finds the words that two or more corpora use differently. Each corpus is called an era."""
