"""Set kwspot up in `.venv` and run `kwspot demo`, passing on any arguments."""

import subprocess
import sys

from environment import prepare

if __name__ == "__main__":
    sys.exit(subprocess.call([prepare(), "-m", "kwspot", "demo", *sys.argv[1:]]))
