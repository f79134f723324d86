"""Training on one NVIDIA GPU."""
