"""Vector files: a module per format, and `detect`, which tells them apart by content."""
