"""Answers as tables. One `Layout` serves CSV, Parquet, the notebook and the data frames."""
