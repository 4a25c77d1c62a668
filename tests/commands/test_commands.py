import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from mixscope import app
from mixscope.engine import MixtureSearch
from mixscope.engine.analysis.reproduce import command_line
from mixscope.engine.store.lookup import open_analysis


@pytest.fixture
def iris(tmp_path, monkeypatch):
    X, species = load_iris(return_X_y=True)
    frame = pd.DataFrame(X, columns=list("abcd")).assign(species=np.array(["s", "ve", "vi"])[species])
    frame.insert(0, "id", [f"{row:03}" for row in range(150)])
    frame.to_csv(tmp_path / "iris.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return frame


@pytest.fixture
def run(monkeypatch, capsys):
    """The exit code or message, and standard output."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["mixscope", *shlex.split(line)])
        with pytest.raises(SystemExit) as stopped:
            app.main()
        return stopped.value.code, capsys.readouterr().out

    return run


def test_fit_json_has_the_fixed_keys_and_pythons_numbers(iris, run):
    code, out = run("fit iris.csv --json --refits 10")
    result, search = json.loads(out), MixtureSearch().fit(iris[list("abcd")])
    assert (code, result["n"], result["columns"]) == (0, 150, list("abcd"))
    assert [c["bic"] for c in result["candidates"] if c["status"] == "ok"] == list(
        search.candidates_.bic.dropna()
    )
    assert {"family", "k", "status", "reason", "loglik", "n_parameters", "bic", "icl"} <= set(
        result["candidates"][0]
    )
    assert (result["selected"]["family"], result["selected"]["k"]) == ("VEV", 2)
    np.testing.assert_array_equal(result["selected"]["covariances"], search.covariances_)
    assert len(result["projection"]["eigenvalues"]) == 4
    assert result["stability"]["usable_refits"] == 10
    assert result["verdict"]["level"] == "tentative"


def test_fit_prints_a_readable_summary(iris, run):
    code, out = run("fit iris.csv --k 1-3 --families vvv,EEE --names [bold]x,y --test-k 9")
    assert code == 0
    assert "574.02" in out
    assert "[bold]x" in out
    assert "likelihood-ratio" in out


def test_one_column(iris, run):
    result = json.loads(run("fit iris.csv --columns c --json")[1])
    assert {c["family"] for c in result["candidates"]} == {"E", "V"}
    assert np.shape(result["selected"]["covariances"]) == (result["selected"]["k"], 1, 1)


def test_out_writes_four_files_that_predict_and_the_reproducing_command_agree_with(iris, run, tmp_path):
    options = "--k 2-4 --transform c=log --retain VVV,3 --reason 'three species' --refits 5 --seed 4"
    assert run(f"fit iris.csv {options} --out first")[0] == 0
    names = {"report.html", "assignments.csv", "candidates.csv", "analysis.mixscope"}
    assert {path.name for path in (tmp_path / "first").iterdir()} == names
    rows = pd.read_csv("first/assignments.csv", dtype={"id": str})
    assert list(rows.id) == list(iris.id)
    assert set(rows.cluster) == {1, 2, 3}
    iris[["d", "c", "b", "a"]].to_csv("new.csv", index=False)
    assert run("predict first/analysis.mixscope new.csv --out scored.csv")[0] == 0
    assert list(pd.read_csv("scored.csv").cluster) == list(rows.cluster)
    assert run(command_line(open_analysis("first/analysis.mixscope").view()).removeprefix("mixscope"))[0] == 0
    assert (tmp_path / "results/candidates.csv").read_text() == (
        tmp_path / "first/candidates.csv"
    ).read_text()
    iris[["a", "b"]].to_csv("short.csv", index=False)
    assert "“c”" in run("predict first/analysis.mixscope short.csv --out scored.csv")[0]
    assert "overwrite the input" in run("predict first/analysis.mixscope new.csv --out new.csv")[0]
    assert "overwrite the input" in run("fit first/assignments.csv --out first")[0]


def test_inspect(iris, run, tmp_path):
    result = json.loads(run("inspect iris.csv --json")[1])
    assert result["rows"] == 150
    assert [c["role"] for c in result["columns"]] == ["id", *["measurement"] * 4, "label"]
    assert result["columns"][1]["mean"] == pytest.approx(iris.a.mean())
    (tmp_path / "codes.csv").write_text("x\x1b[31m,y\n1.5,-99\n2.5,3\n4,5\n")
    assert json.loads(run("inspect codes.csv --missing-codes -99 --json")[1])["columns"][1]["missing"] == 1
    assert "\x1b" not in run("inspect codes.csv")[1]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", "", "empty"),
        ("a,b\nx,y\nz,w\n", "", "num"),
        ("a,b\n1.5,2.5\n", "", "row"),
        ("a,b\n1.5,2\n2.5,1\n4,7\n", "--k 5", "more than the 3 rows"),
        ("a,b\n1.5,2\ninf,1\n4,7\n2,2.2\n", "", "infinite"),
        ("a,b\n1.5,2\n2.5,1\n4,7\n", "--families XYZ", "no covariance family"),
        ("a,b\n1.5,2\n2.5,1\n4,7\n", "--k 9-1", "rising range"),
        ("a,b\n1.5,2\n2.5,1\n4,7\n", "--k 1-999999999", "limit of 50"),
        ("a,b\n1.5,2\n2.5,1\n4,7\n", "--columns a,z", "z"),
        ("a,b\n1.5,2\n2.5,1\n4,7\n", "--transform a=cube", "not a transform"),
        ("a,b\n1.5,2\n2.5,1\n4,7\n", "--out bad.csv", "is a file"),
        (None, "", "bad.csv"),
    ],
)
def test_bad_input_exits_with_a_plain_message(run, tmp_path, monkeypatch, content, options, cause):
    monkeypatch.chdir(tmp_path)
    if content is not None:
        (tmp_path / "bad.csv").write_text(content)
    message, out = run(f"fit bad.csv --json {options}")
    assert message.startswith("Error: ")
    assert cause in message
    assert out == ""


def test_fit_starts_without_the_heavy_libraries(iris):
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
    code += "from mixscope.app import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "fit", "iris.csv", "--json"], capture_output=True, text=True
    )
    assert json.loads(done.stdout)["n"] == 150
    assert not {"sklearn", "dash", "flask", "plotly", "jinja2", "scipy.stats"} & set(done.stderr.split())
