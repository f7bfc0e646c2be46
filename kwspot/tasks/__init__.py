"""From recordings and their text to tasks: subtitles, words, spellings, distractors."""
