"""A module per file format, reader beside writer."""
