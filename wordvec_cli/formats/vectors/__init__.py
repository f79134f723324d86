"""Vector files: a module per format, and `loading`, which tells them apart by content."""
