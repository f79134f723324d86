"""Jobs on whole documents: their vectors, search, labels, and rows of ids for a neural network."""
