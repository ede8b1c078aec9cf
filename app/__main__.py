"""`python -m vicinal`, for where the command `vicinal` is not on the PATH."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
