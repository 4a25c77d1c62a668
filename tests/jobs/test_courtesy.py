import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mixscope.engine.jobs import courtesy
from mixscope.engine.jobs.courtesy import CourteousRunner, Foreground
from mixscope.engine.mixture.runner import Stop


def record(ran, task, stop):
    ran.set()
    return task


def test_tasks_wait_while_a_page_is_drawn(monkeypatch):
    monkeypatch.setattr(courtesy, "PAGE_SECONDS", 1000)
    monkeypatch.setattr(courtesy, "GRACE_SECONDS", 1000)
    foreground, ran = Foreground(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with foreground.drawing():
            results = pool.submit(list, CourteousRunner(foreground, Stop(), 2).map(record, ran, range(5)))
            assert not ran.wait(0.2)
        assert results.result() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("page", "grace"), [(0.05, 1000), (1000, 0.05)])
def test_neither_a_slow_page_nor_an_endless_stream_of_pages_stops_a_job(monkeypatch, page, grace):
    monkeypatch.setattr(courtesy, "PAGE_SECONDS", page)
    monkeypatch.setattr(courtesy, "GRACE_SECONDS", grace)
    foreground = Foreground()
    with foreground.drawing():
        results = CourteousRunner(foreground, Stop(), 2).map(record, threading.Event(), range(50))
        assert list(results) == list(range(50))
