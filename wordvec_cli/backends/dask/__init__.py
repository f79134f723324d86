"""The backend for a Dask cluster. It gives the same bytes as threads do."""
