"""Built-in word lists and evaluation sets, each folder with its credits."""
