"""Pictures and printed reports."""
