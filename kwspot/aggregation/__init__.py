"""Answers in, results out. Arrays and frames only: no files, audio or SQL."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
