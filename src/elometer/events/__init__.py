"""From TRF, CSV and PGN to a crosstable."""
