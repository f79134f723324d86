"""The command line: a thin module per command that parses, calls and prints."""
