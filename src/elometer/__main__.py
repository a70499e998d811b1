import sys

from elometer.cli.main import main

sys.exit(main())
