"""Set up the environment if need be, and run the tests. Arguments go to pytest."""

import sys

from environment import ROOT, prepare, run

COMPILE = "from mixscope.engine.mixture.warmup import compile_kernels; compile_kernels()"

if __name__ == "__main__":
    prepare("requirements-test.txt")
    print("Compiling the kernels, unless they are cached.", flush=True)
    workers = [] if sys.argv[1:] else ["--numprocesses", "2", "--dist", "loadfile"]
    sys.exit(run("-c", COMPILE) or run("-m", "pytest", *workers, *sys.argv[1:], folder=ROOT))
