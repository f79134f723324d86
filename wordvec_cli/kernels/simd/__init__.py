"""Vector values and single instructions that Numba does not offer."""
