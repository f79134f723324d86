"""Skip-gram, CBOW and subwords."""
