"""What a run will do, decided from the data and the options alone, and so the same on every backend."""
