"""Run ruff on all code and strict mypy on the source. Arguments narrow mypy to those modules."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ["-m", "mixscope.app", "-p", "mixscope.engine", "-p", "mixscope.components"]


def run(*arguments: str, folder: Path = ROOT) -> int:
    return subprocess.run([sys.executable, "-m", *arguments], cwd=folder).returncode


def main() -> int:
    failures = run("ruff", "check", ".") + run("ruff", "format", "--check", ".")
    # The checkout is the package, so mypy must see it under the package's name.
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "mixscope").symlink_to(ROOT)
        options = ["--config-file", str(ROOT / "pyproject.toml"), "--cache-dir", str(ROOT / ".mypy_cache")]
        failures += run("mypy", *options, *(sys.argv[1:] or SOURCE), folder=Path(scratch))
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
