"""One executor: on threads, in worker processes or on Dask."""
