"""The project installs from a wheel and from a git URL, and then works from any folder."""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from mixscope.engine.mixture import kernels, warmup

ROOT = Path(__file__).resolve().parents[2]
SHIPPED = ("engine", "components", "assets")
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("app.py", "pyproject.toml"):
        shutil.copy(ROOT / name, copy)
    return copy


def files_under(folder):
    paths = (path for name in SHIPPED for path in (folder / name).rglob("*"))
    return {path.relative_to(folder) for path in paths if path.is_file() and "__pycache__" not in path.parts}


def from_wheel(source, scratch):
    subprocess.run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", scratch, source], check=True)
    return next(scratch.glob("*.whl"))


def from_git(source, scratch):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (
        ["init", "-q"],
        ["add", *SHIPPED, "app.py", "pyproject.toml"],
        ["commit", "-qm", "copy"],
    ):
        subprocess.run([*git, *arguments], check=True)
    return f"git+{source.as_uri()}"


def lend_compiled_kernels(package):
    """Numba's cache is keyed to each source's time stamp. Sharing it saves compiling twice more."""
    warmup.compile_kernels()
    target = package / "engine/mixture/kernels"
    for path in Path(kernels.__file__).parent.glob("*.py"):
        shutil.copystat(path, target / path.name)
    (target / "__pycache__").mkdir(exist_ok=True)
    for path in Path(warmup.race.stats.cache_path).glob("*.nb?"):
        shutil.copy(path, target / "__pycache__")


@pytest.mark.parametrize("origin", [from_wheel, from_git])
def test_an_installed_copy_fits_and_serves_a_styled_page_from_another_folder(source, tmp_path, origin):
    site = tmp_path / "site"
    options = ["--no-deps", "--no-build-isolation", "--no-compile", "--target", site]
    subprocess.run([*PIP, "install", *options, origin(source, tmp_path)], check=True)
    assert files_under(site / "mixscope") == files_under(source)
    lend_compiled_kernels(site / "mixscope")

    place = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
    where = "import mixscope.engine.mixture.search as module; print(module.__file__)"
    assert subprocess.check_output([sys.executable, "-c", where], **place).startswith(str(site))
    command = [sys.executable, str(site / "bin/mixscope")]
    shutil.copy(site / "mixscope/engine/tables/data/faithful.csv", tmp_path)
    result = json.loads(
        subprocess.check_output([*command, "fit", "faithful.csv", "--json", "--out", "out"], **place)
    )
    assert (result["selected"]["family"], result["selected"]["k"]) == ("EEE", 3)
    assert "2,314.3" in (tmp_path / "out/report.html").read_text(encoding="utf-8")

    serve = [*command, "--no-browser", "--port", "0", "--data-dir", "data"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **place) as server:
        try:
            url = next(
                found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line))
            )
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            sheets = re.findall(r'href="(/assets/[^"?]+\.css)', fetch(url).read().decode())
            assert sheets
            for sheet in sheets:
                assert fetch(url + sheet).read() == (source / sheet.lstrip("/")).read_bytes()
        finally:
            server.terminate()


def test_imports_point_down():
    """The engine knows nothing of the screen, and each layer only what lies below it."""
    above = {
        "mixture": "tables|evidence|analysis|store|jobs",
        "tables": "evidence|analysis|store|jobs",
        "evidence": "analysis|store|jobs",
    }
    for path in (ROOT / "engine").rglob("*.py"):
        text, layer = path.read_text(encoding="utf-8"), path.relative_to(ROOT / "engine").parts[0]
        assert not re.search(
            r"^\s*(from|import) (dash|flask|plotly|mixscope|engine|\.\.+components)\b", text, re.M
        ), path
        assert layer not in above or not re.search(rf"^\s*from \.\.+({above[layer]})", text, re.M), path
