import pytest

from mixscope.components.figures.theme import Look
from mixscope.components.lessons.lesson import Stage
from mixscope.components.lessons.live import LiveFits
from mixscope.components.server.settings import ServerSettings
from mixscope.components.server.workspace import Workspace
from mixscope.engine.mixture.warmup import compile_kernels


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    compile_kernels()
    opened = Workspace(ServerSettings(data_dir=tmp_path_factory.mktemp("lessons")))
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def stage(workspace):
    return Stage(Look(), LiveFits(workspace))


@pytest.fixture(scope="session")
def show(stage):
    """Draw a part with some controls moved, and the rest at their defaults."""

    def draw(part, **moved):
        values = {c.name: c.read(moved.pop(c.name, c.default)) for c in part.controls}
        assert not moved
        return part.draw(stage, **values)

    return draw
