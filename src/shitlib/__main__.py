import sys

from shitlib.cli import main

sys.exit(main())
