"""Estimates from more games than one process should read or hold."""
