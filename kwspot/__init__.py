"""Time-aligned keyword labels for speech, from listeners who do not speak the language.

Each command is also a call here. `__init__.pyi` lists them, and each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
