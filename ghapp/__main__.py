"""`python -m ghapp` is the lockstep command."""

import sys

from ghapp.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
