"""A class on one server: 30 visitors upload, fit and look at small tables while one large fit runs.

Each visitor sends what the page sends, polls as the page does, and reads each view for a few seconds.
The idle figures come from the same visits, one at a time with no large fit. All of it is on loopback.
"""

import io
import random
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from common import planted, print_table

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from server_process import server_process
from visitor import Visitor

QUICK = "--quick" in sys.argv
VISITORS, ALONE, LARGE_ROWS = (4, 1, 20_000) if QUICK else (30, 10, 500_000)
ARRIVAL_SECONDS, READING_SECONDS = (1, 0.2) if QUICK else (30, 5)
VIEWS = ("candidates", "assignments", "clusters", "projection", "stability")


def table(n, p, k, seed):
    frame = pd.DataFrame(planted(n, p, k, seed)[0]).round(5).add_prefix("x")
    return frame.assign(id=[f"v{seed}-{row}" for row in range(n)])


def visit(server, number, pace):
    """The seconds from Fit to the end of resampling, and those that each view took to open."""
    rng, frame = random.Random(number), table(200 + 5 * number, 4, 2 + number % 3, number)
    time.sleep(pace * rng.uniform(0, ARRIVAL_SECONDS))
    visitor = Visitor(server.url, server.access_url)
    upload = visitor.upload(frame.to_csv(index=False), f"visitor-{number}.csv")
    began = time.perf_counter()
    ref = visitor.fit(upload)
    visitor.follow(ref)
    fit_seconds, view_seconds = time.perf_counter() - began, []
    for view in VIEWS:
        began = time.perf_counter()
        page = visitor.open(f"analysis/{ref}?view={view}")
        view_seconds.append(time.perf_counter() - began)
        assert f"visitor-{number}.csv" in page
        assert "went wrong" not in page
        time.sleep(pace * rng.uniform(0.5, 1.5) * READING_SECONDS)
    rows = pd.read_csv(io.BytesIO(visitor.get(f"download/{ref}/rows.csv").content))
    assert rows[frame.columns].equals(frame)
    assert rows["stability"].notna().all()
    assert set(re.findall(r"visitor-(\d+)", visitor.open(""))) == {str(number)}
    return fit_seconds, view_seconds, visitor.get(f"download/{ref}/candidates.csv").content


def figures(visits):
    fits, views, _ = zip(*visits, strict=True)
    return np.array([*np.percentile(views, [50, 95]), *np.percentile(fits, [50, 95])])


def main():
    with tempfile.TemporaryDirectory() as folder, server_process(folder, "--allow-host=localhost") as server:
        visit(server, VISITORS, 0)  # loads the kernels and the page's modules
        alone = [visit(server, number, 0) for number in range(ALONE)]
        lecturer = Visitor(server.url, server.access_url)
        upload = lecturer.upload(table(LARGE_ROWS, 8, 5, 99).to_csv(index=False))
        large = lecturer.fit(upload, k_to=30, starts=30, refits=2000)  # enough to outlast the class
        with ThreadPoolExecutor(VISITORS) as pool:
            together = list(pool.map(lambda number: visit(server, number, 1), range(VISITORS)))
        lecturer.open(f"analysis/{large}")
        assert "poll" in lecturer.props, "the large fit ended before the class did"
    assert [each[2] for each in alone] == [each[2] for each in together[:ALONE]]
    names = ["Open a view, median", "Open a view, 95th percentile"]
    names += ["Fit and resample, median", "Fit and resample, 95th percentile"]
    rows = zip(names, figures(alone), figures(together), strict=True)
    print_table(
        ["Seconds", "Idle server", f"{VISITORS} visitors and a large fit", "Ratio"],
        [(name, f"{idle:.3f}", f"{busy:.3f}", f"{busy / idle:.1f}") for name, idle, busy in rows],
    )


if __name__ == "__main__":
    main()
