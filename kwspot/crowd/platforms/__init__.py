"""Readers of the files in which answers arrive. Each gives batches for the study to check."""
