"""Set up the environment if need be, and run Mixscope. Arguments are those of the `mixscope` command."""

import os
import sys

from environment import PYTHON, ROOT, prepare, run

if __name__ == "__main__":
    prepare("requirements.txt")
    if os.name == "nt":
        sys.exit(run(str(ROOT / "app.py"), *sys.argv[1:]))
    os.execv(PYTHON, [str(PYTHON), str(ROOT / "app.py"), *sys.argv[1:]])
