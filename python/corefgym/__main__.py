"""The ``corefgym`` command, and ``python -m corefgym``."""

import signal
import sys

from corefgym import _core


def main() -> int:
    # Python's own handler would hold Ctrl-C back until the native call returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
