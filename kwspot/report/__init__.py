"""Metrics, plots and the HTML pages that show them."""
