"""Machine code from Python functions. Numba is imported only to compile, as loading it takes a second."""
