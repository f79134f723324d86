"""Training on this machine: what all methods share, and a folder for each."""
