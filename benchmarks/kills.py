"""Kill the server at random moments while people upload, fit, save, copy and delete.

After a restart every analysis must open, with the very table of candidates that an undisturbed search
gives, and every change that the server confirmed must still be there. Any loss ends the run with an error.
"""

import io
import random
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import requests
from common import planted, print_table

from mixscope.engine.analysis import new_analysis, run_search
from mixscope.engine.analysis.summary import candidate_columns
from mixscope.engine.mixture.settings import SearchSettings
from mixscope.engine.tables import table_from_text, write_csv

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from server_process import server_process
from visitor import Visitor

TABLES, TOP_K = 4, 4


@cache
def table_text(number):
    X = planted(300 * 2**number, 3, 2 + number % 2, seed=number, separation=6)[0]
    return "a,b,c\n" + "".join(f"{a:.5f},{b:.5f},{c:.5f}\n" for a, b, c in X)


@cache
def undisturbed(number):
    settings = SearchSettings(tuple(range(1, TOP_K + 1)))
    analysis = run_search(new_analysis(table_from_text(table_text(number)), None, settings))
    write_csv(candidate_columns(analysis), content := io.BytesIO())
    return content.getvalue()


class Soak:
    def __init__(self, folder):
        self.folder, self.rng, self.counts = folder, random.Random(0), Counter()
        # What the server has confirmed: that these exist, that those don't, and each one's latest save.
        self.kept, self.deleted, self.saves = set(), set(), {}

    def query(self, sql):
        with closing(sqlite3.connect(f"file:{self.folder / 'index.sqlite'}?mode=ro", uri=True)) as index:
            return index.execute(sql).fetchall()

    def fit_tables(self, visitor):
        while True:
            number = self.rng.randrange(TABLES)
            ref = visitor.fit(visitor.upload(table_text(number), f"{number}.csv"), k_to=TOP_K, refits=20)
            self.kept.add(ref)
            visitor.follow(ref, pause=0.05)

    def upload_files(self, visitor):
        while True:
            visitor.upload(table_text(TABLES - 1))
            time.sleep(0.1)

    def save_changes(self, visitor, finished):
        while finished:
            ref = self.rng.choice(finished)
            visitor.open("")
            if len(finished) > 12:
                finished.remove(ref)
                self.kept.discard(ref)
                visitor.click({"manage": "delete", "ref": ref})
                visitor.click("delete-confirm")
                self.deleted.add(ref)
            elif self.rng.random() < 0.2:
                visitor.click({"manage": "duplicate", "ref": ref})
            else:
                visitor.open(f"analysis/{ref}")
                visitor.click("names-open")
                for save in range(self.saves.get(ref, 0) + 1, self.saves.get(ref, 0) + 6):
                    visitor.props[visitor.keys('{"cluster-name":["ALL"]}')[0]]["value"] = f"save {save}"
                    visitor.click("names-save")
                    self.saves[ref] = save

    def work_until_killed(self, server):
        def work(action, *arguments):
            with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                action(Visitor(server.url), *arguments)

        finished = [ref for (ref,) in self.query("SELECT id FROM analyses WHERE searched")]
        with ThreadPoolExecutor(3) as pool:
            people = [
                pool.submit(work, self.fit_tables),
                pool.submit(work, self.upload_files),
                pool.submit(work, self.save_changes, finished),
            ]
            time.sleep(self.rng.uniform(0.2, 2.5))
            server.process.kill()
            server.process.wait()
            for person in people:
                person.result()
        self.counts["Kills"] += 1
        self.counts["Jobs cut short"] += len(self.query("SELECT id FROM jobs WHERE state = 'running'"))
        self.counts["Kills in the middle of a write"] += any(
            [*self.folder.glob("unfinished-writes/*"), *self.folder.glob("analyses/*/*.draft")]
        )

    def check(self, server):
        visitor = Visitor(server.url)
        while not visitor.get("health").json()["kernels_ready"] or self.query(
            "SELECT id FROM jobs WHERE state IN ('queued', 'running')"
        ):
            time.sleep(0.05)
        assert not self.query("SELECT * FROM jobs WHERE state != 'done'")
        names = dict(self.query("SELECT id, name FROM analyses"))
        assert self.kept <= names.keys()
        assert not self.deleted & names.keys()
        assert names.keys() == {path.name for path in self.folder.glob("analyses/*")}
        for ref, name in names.items():
            assert visitor.get(f"download/{ref}/candidates.csv").content == undisturbed(int(name[0])), ref
            rows = visitor.get(f"download/{ref}/rows.csv").text
            if save := self.saves.get(ref):  # the one after it may have landed without its answer
                assert f",save {save}," in rows or f",save {save + 1}," in rows, ref
            self.counts["Analyses opened and compared"] += 1


def main():
    kills = 3 if "--quick" in sys.argv else 50
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(Path(folder))
        for number in range(kills + 1):
            with server_process(folder) as server:
                # Every third time, the next kill can land while the last one's jobs are resuming.
                if number % 3 != 2 or number == kills:
                    soak.check(server)
                if number == 0:  # so that there is something to change and to lose from the start
                    visitor = Visitor(server.url)
                    visitor.follow(visitor.fit(visitor.upload(table_text(0), "0.csv"), k_to=TOP_K, refits=20))
                if number < kills:
                    soak.work_until_killed(server)
    print_table(["Event", "Count"], soak.counts.items())


if __name__ == "__main__":
    main()
