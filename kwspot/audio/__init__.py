"""Decoding, clips, synthesis, alignment and recognition. Nothing here knows of tasks."""
