"""The GPU's kernels, memory and streams. Nothing else imports `numba.cuda`."""
