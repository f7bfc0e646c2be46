"""Set kwspot up in `.venv` and run its tests, passing any arguments on to pytest."""

import subprocess
import sys

from environment import ROOT, prepare

if __name__ == "__main__":
    sys.exit(subprocess.call([prepare("dev"), "-m", "pytest", *sys.argv[1:]], cwd=ROOT))
