"""Reading and writing users' text files, tables and TextGrids."""
