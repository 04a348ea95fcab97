"""The program `dshade`, as pip installs it."""

import subprocess
import sys

from dshade._native import PROGRAM


def main() -> int:
    return subprocess.call([PROGRAM, *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
