"""Two corpora, and which words they use differently."""
