"""Answers in, results out. Arrays and frames only: no files, audio or SQL."""
