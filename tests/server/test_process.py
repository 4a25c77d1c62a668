"""The server as a real process: stopped, killed, and started twice."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from saved_cases import PATIENCE_SECONDS, csv_text, wait_until
from server_process import server_process
from visitor import Visitor

from mixscope.components.server.serving import running_server
from mixscope.components.server.settings import ServerSettings
from mixscope.engine.errors import InputError
from mixscope.engine.jobs.queue import Jobs
from mixscope.engine.store.store import Store

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"


def test_a_taken_port_is_named_and_nothing_is_left_compiling(tmp_path, monkeypatch):
    monkeypatch.setattr(Jobs, "start", lambda _: pytest.fail("the jobs were started"))
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="another --port"):
        running_server(ServerSettings(port=taken.getsockname()[1], data_dir=tmp_path)).__enter__()
    Store(tmp_path).close()  # the folder is free again


def test_a_few_kills_lose_nothing():
    command = [sys.executable, BENCHMARKS / "kills.py", "--quick"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert run.returncode == 0, run.stderr
    assert "| Kills | 3 |" in run.stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_a_second_server_is_refused_and_an_orderly_stop_keeps_the_job(tmp_path):
    with server_process(tmp_path) as server:
        second = subprocess.run(server.process.args, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert second.returncode != 0
        assert "Another Mixscope server" in second.stderr
        assert "Traceback" not in second.stderr
        visitor = Visitor(server.url)
        ref = visitor.fit(visitor.upload(csv_text(5000)), k_to=40, starts=100)  # far too long to finish first
        wait_until(lambda: "%" in visitor.open(f"analysis/{ref}") and visitor.props["progress-bar"]["value"])
        server.process.terminate()
        assert server.process.wait(PATIENCE_SECONDS) == 0
    with Store(tmp_path) as store:
        assert [tuple(row) for row in store.index.rows("SELECT state, crashes FROM jobs")][-1] == (
            "queued",
            0,
        )


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_a_stop_while_the_kernels_compile_is_clean(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    with server_process(tmp_path / "data") as server:
        wait_until(lambda: any(tmp_path.glob("kernels/*/*.nbc")))
        server.process.terminate()
        assert server.process.wait(PATIENCE_SECONDS) == 0
    assert capfd.readouterr().err == ""
