"""The values, errors and options that every layer shares."""
