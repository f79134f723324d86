"""The steps of training, and the draws that feed them."""
