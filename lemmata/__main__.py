import sys

from lemmata.cli import main

sys.exit(main())
