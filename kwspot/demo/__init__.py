"""A whole study on synthetic speech, with nothing to download."""
