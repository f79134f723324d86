"""Every option, declared once. No module here imports NumPy, which keeps `--help` quick."""
