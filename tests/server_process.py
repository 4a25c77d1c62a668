"""`mixscope serve` as a process of its own, on loopback. Shared by tests and benchmarks."""

import re
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace


@contextmanager
def server_process(data_dir, *options):
    command = [
        sys.executable,
        "-m",
        "mixscope.app",
        "serve",
        "--no-browser",
        "--port=0",
        f"--data-dir={data_dir}",
    ]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            greeting = ""
            while "Ctrl-C" not in greeting:
                line = process.stdout.readline()
                assert line, f"the server did not start: {greeting}"
                greeting += line
            url, *links = re.findall(r"http://\S+", greeting)
            yield SimpleNamespace(process=process, url=url, access_url=next(iter(links), None))
        finally:
            process.kill()
