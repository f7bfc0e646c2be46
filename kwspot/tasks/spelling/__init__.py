"""Spellings that a reader of English can say, for words of any language."""
