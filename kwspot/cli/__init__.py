"""Argument parsing and printing. Each command imports its work when it runs."""
