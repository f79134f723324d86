"""The public Python functions behind the commands."""
