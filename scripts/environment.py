"""The checkout's own virtual environment, made on first use. Needs only Python 3.11 or newer."""

# An older Python must get as far as the message that says so.
from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(requirements: str) -> None:
    """Install the requirements file, unless it is unchanged since it was last installed."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Mixscope needs Python 3.11 or newer. Install it from python.org and run this again.")
    wanted = b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt", requirements)
    )
    stamp = FOLDER / f"installed-{requirements}"
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted + bytes(ROOT):
        return
    print(f"Setting up {FOLDER}. This happens once and takes a minute or two.", flush=True)
    venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    if run("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", requirements, folder=ROOT):
        sys.exit("The installation failed; the reason is above. Check the network and run this again.")
    stamp.write_bytes(wanted + bytes(ROOT))


def run(*arguments: str, folder: Path | None = None) -> int:
    process = subprocess.Popen([str(PYTHON), *arguments], cwd=folder)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:  # the child has had it too, and stops by itself
            continue
