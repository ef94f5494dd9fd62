"""`python -m playhall` is the `playhall` command."""

import sys

from playhall.cli import main

sys.exit(main())
