import sys

from linkcheck.cli.main import main

sys.exit(main())
