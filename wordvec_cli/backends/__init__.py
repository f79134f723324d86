"""Where the work runs: on threads, on a Dask cluster or on a GPU."""
