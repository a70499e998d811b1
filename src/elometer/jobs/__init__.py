"""Runs many games through the engine and the models."""
