from contextlib import ExitStack

import pytest

from mixscope.components.server.serving import running_server
from mixscope.components.server.settings import ServerSettings


@pytest.fixture
def serve(tmp_path):
    """Start a server with these settings. Starting another stops the first, and keeps its data."""
    with ExitStack() as running:

        def start(**settings):
            running.close()
            chosen = ServerSettings(**{"port": 0, "data_dir": tmp_path / "data", **settings})
            return running.enter_context(running_server(chosen))

        yield start
