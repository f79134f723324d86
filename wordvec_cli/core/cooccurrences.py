"""Cells of the co-occurrence matrix, laid out as Stanford GloVe's records."""

import numpy as np
from numpy.typing import NDArray

# Ids count from 1: word n is on the vocabulary's nth line.
RECORD = np.dtype([("word1", "<i4"), ("word2", "<i4"), ("value", "<f8")])

Cooccurrences = NDArray[np.void]
