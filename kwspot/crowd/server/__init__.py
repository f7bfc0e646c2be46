"""The marking page, the API behind it, and the pages for the study's owner."""
