"""Sizes past which input is refused. Each lies well above real use; docs/limits.md lists them."""

MAX_DIM = 16_384
MAX_WORDS = 100_000_000
MAX_TOKEN_BYTES = 65_536
MAX_WINDOW = 1_000
MAX_THREADS = 1_024
MAX_NEGATIVE = 1_000
MAX_EPOCHS = 100_000
MAX_NGRAM = 32
MAX_RECORD_BYTES = 64 << 20  # how a file was made, which may hold a user dictionary
