"""Time-aligned keyword labels for speech, from listeners who do not speak the language."""
