"""Classes, blocks and the threads that work through them, for any method."""
