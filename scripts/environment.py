"""The checkout's own virtual environment, `.venv`. Needs nothing but Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(extras: str = "") -> Path:
    """Install kwspot there, with `extras`, unless that is done. Returns its Python."""
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python may be running this
        sys.exit(f"kwspot needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    wanted = (ROOT / "pyproject.toml").read_bytes() + extras.encode()
    stamp = FOLDER / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if not stamp.exists():
        print(f"Installing kwspot into {FOLDER}; the first time takes a few minutes.", flush=True)
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
        target = f".[{extras}]" if extras else "."
        if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "-e", target], cwd=ROOT):
            sys.exit("The installation failed; pip's message is above.")
        stamp.touch()
    return PYTHON
