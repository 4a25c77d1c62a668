import errno
import os
import sys
import threading
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from saved_cases import PATIENCE_SECONDS, assert_same, finished, unfitted

from mixscope.engine.analysis import choose, name_clusters, run_search, run_stability
from mixscope.engine.errors import InputError
from mixscope.engine.jobs import queue
from mixscope.engine.jobs.lanes import Job, next_job, seconds_left
from mixscope.engine.jobs.queue import MOST_CRASHES, Jobs
from mixscope.engine.jobs.requests import Request, cost, perform
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.results import Progress
from mixscope.engine.mixture.settings import SearchSettings
from mixscope.engine.store.store import Store


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as opened:
        yield opened


@pytest.fixture
def start_jobs(store):
    with ExitStack() as opened:

        def start(**options):
            jobs = opened.enter_context(closing(Jobs(store, **options)))
            jobs.start()
            return jobs

        yield start


@pytest.fixture
def gate(monkeypatch):
    """Holds each job on a table of 80 rows or more, part way through, until `gate.open` is set."""
    gate = SimpleNamespace(reached=threading.Event(), open=threading.Event(), niceness={})

    def held(request, analysis, runner, on_progress):
        if sys.platform == "linux":
            gate.niceness[analysis.n] = os.getpriority(os.PRIO_PROCESS, threading.get_native_id())
        if analysis.n >= 80:
            on_progress(Progress(0.4, "Part way", finished().comparison))
            gate.reached.set()
            while not gate.open.wait(0.01):
                runner.stop.check()
        return perform(request, analysis, runner, on_progress)

    monkeypatch.setattr(queue, "perform", held)
    return gate


def states(jobs, saved):
    assert jobs.wait(saved, PATIENCE_SECONDS)
    return [(job.kind, job.state) for job in jobs.status(saved)]


def submitted(store, jobs, analysis, request=None, owner="ann"):
    saved = store.create(analysis, owner, "one")
    jobs.submit(saved, request)
    return saved


def test_a_search_is_followed_by_resampling_and_both_equal_a_direct_run(store, start_jobs):
    jobs = start_jobs()
    saved = submitted(store, jobs, unfitted())
    assert states(jobs, saved) == [("search", "done"), ("stability", "done")]
    assert_same(run_stability(run_search(unfitted())), store.load(saved))


def test_extending_the_range_keeps_the_fits(store, start_jobs):
    jobs = start_jobs()
    saved = submitted(store, jobs, finished(), Request(added_k=(4,)))
    assert states(jobs, saved)[0] == ("search", "done")
    after = store.load(saved)
    assert (after.settings.k_values, after.comparison.top_k) == ((1, 2, 3, 4), 4)
    assert all(after.comparison[fit.candidate] is fit for fit in finished().comparison.fits)


def test_partial_results_show_but_a_cancelled_search_saves_none(store, start_jobs, gate):
    jobs = start_jobs()
    saved = submitted(store, jobs, unfitted())
    assert gate.reached.wait(PATIENCE_SECONDS)
    [running] = jobs.status(saved)
    assert (running.state, running.fraction, running.partial) == ("running", 0.4, finished().comparison)
    assert jobs.submit(saved) == running.id
    jobs.cancel(saved)
    assert states(jobs, saved) == [("search", "cancelled")]
    assert store.load(saved).comparison.fits == ()
    gate.open.set()
    jobs.submit(saved)
    assert states(jobs, saved)[1:] == [("search", "done"), ("stability", "done")]


def test_what_the_user_changes_during_a_job_is_kept_with_its_result(store, start_jobs, gate):
    jobs, other = start_jobs(), Candidate("VVV", 2)
    saved = submitted(store, jobs, finished().changed(contest=None), Request("stability", other))
    assert gate.reached.wait(PATIENCE_SECONDS)
    store.update(saved, lambda now: choose(name_clusters(now, ["a", "b"], other), "icl"))
    gate.open.set()
    assert states(jobs, saved) == [("stability", "done")]
    after = store.load(saved)
    assert (after.names[other], after.choice.criterion, other in after.stabilities) == (
        ("a", "b"),
        "icl",
        True,
    )
    assert after.contest is None  # it was held under BIC


def test_a_small_job_passes_a_large_one_and_has_a_higher_priority(store, start_jobs, gate):
    jobs = start_jobs()
    wide_range = SearchSettings(k_values=tuple(range(1, 51)))
    large = [submitted(store, jobs, unfitted(8000, search=wide_range)) for _ in range(2)]
    assert gate.reached.wait(PATIENCE_SECONDS)
    small = submitted(store, jobs, unfitted(40))
    assert states(jobs, small) == [("search", "done"), ("stability", "done")]
    assert [jobs.status(saved)[0].state for saved in large] == ["running", "queued"]
    if sys.platform == "linux" and os.getpriority(os.PRIO_PROCESS, 0) < 10:
        assert os.getpriority(os.PRIO_PROCESS, 0) < gate.niceness[40] < gate.niceness[8000]


def test_owners_take_turns_and_searches_go_before_resampling():
    def job(number, owner, kind="search", crashes=0):
        return Job(number, f"analysis {number}", owner, Request(kind), 1.0, crashes)

    queued = [job(1, "bob", "stability"), job(2, "ann"), job(3, "bob")]
    assert next_job(queued, [], {"ann": 5.0}).id == 3
    assert next_job(queued, [], {"bob": 5.0}).id == 2
    assert next_job([job(1, "ann", crashes=2)], [job(2, "bob", crashes=2)], {}) is None


def test_an_extension_costs_only_its_new_candidates():
    assert cost(Request(added_k=(4,)), finished()) / cost(Request(), unfitted()) == pytest.approx(4 / 6)


def test_the_time_left_follows_from_the_pace_so_far():
    assert seconds_left(0.25, 10.0) == 30.0
    assert seconds_left(0.0, 10.0) is None


def test_waiting_jobs_are_limited_for_each_owner_and_in_all(store, start_jobs, gate):
    jobs = start_jobs(most_waiting=3, most_for_owner=2)
    for owner in ("ann", "ann", "bob"):
        submitted(store, jobs, unfitted(), owner=owner)
    with pytest.raises(InputError, match="limit of 2 unfinished jobs"):
        submitted(store, jobs, unfitted())
    with pytest.raises(InputError, match="limit of 3 jobs"):
        submitted(store, jobs, unfitted(), owner="cat")


def test_a_job_resumes_after_any_number_of_orderly_stops(store, start_jobs, gate):
    saved = store.create(unfitted(), "ann", "saved, and never queued")
    for _ in range(MOST_CRASHES + 1):
        gate.reached.clear()
        jobs = start_jobs()
        assert gate.reached.wait(PATIENCE_SECONDS)
        jobs.close()
    gate.open.set()
    assert states(start_jobs(), saved) == [("search", "done"), ("stability", "done")]
    assert_same(run_search(unfitted()).comparison, store.load(saved).comparison)


def test_a_job_that_keeps_crashing_is_marked_failed(store):
    saved, seen = store.create(unfitted(), "ann", "one"), []
    Jobs(store)
    for _ in range(MOST_CRASHES):
        store.index.change("UPDATE jobs SET state = 'running'")  # as a kill leaves it
        seen.append(Jobs(store).status(saved)[0])
    assert [job.state for job in seen] == ["queued"] * (MOST_CRASHES - 1) + ["failed"]
    assert "memory" in seen[-1].message


@pytest.mark.parametrize(
    ("error", "message"),
    [(InputError("Choose a smaller K."), "smaller K"), (MemoryError(), "memory"), (KeyError("cell"), "log")],
)
def test_a_failure_gives_a_plain_message(store, start_jobs, monkeypatch, error, message):
    def fail(*_):
        raise error

    monkeypatch.setattr(queue, "perform", fail)
    jobs = start_jobs()
    saved = submitted(store, jobs, unfitted())
    assert states(jobs, saved) == [("search", "failed")]
    assert message in jobs.status(saved)[0].message
    assert "cell" not in jobs.status(saved)[0].message


def test_a_full_disk_fails_the_job_and_it_can_be_run_again(store, start_jobs, gate, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    jobs = start_jobs()
    saved = submitted(store, jobs, unfitted())
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        gate.open.set()
        assert states(jobs, saved) == [("search", "failed")]
    assert "is full" in jobs.status(saved)[0].message
    jobs.submit(saved)
    assert states(jobs, saved)[-1] == ("stability", "done")


def test_cancel_stops_a_real_search_in_mid_run(store, start_jobs, monkeypatch):
    jobs, fractions = start_jobs(), []

    def cancel_once_under_way(job, progress):
        fractions.append(progress.fraction)
        if progress.fraction > 0:
            jobs.cancel(job.analysis)

    monkeypatch.setattr(Job, "report", cancel_once_under_way)
    saved = submitted(store, jobs, unfitted(2000, search=SearchSettings(tuple(range(1, 16)))))
    assert states(jobs, saved) == [("search", "cancelled")]
    assert 0 < max(fractions) < 1
    assert not store.record(saved).searched
