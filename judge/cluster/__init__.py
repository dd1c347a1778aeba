"""Judging on Dask workers."""
