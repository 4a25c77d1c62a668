import json
import threading
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixscope.components.lessons import LESSONS, live, simulator
from mixscope.components.lessons.controls import Choice, Slider, read_address
from mixscope.components.lessons.drawing import for_watching
from mixscope.components.lessons.formula import formula, prose
from mixscope.components.lessons.live import LiveFits, NotYet
from mixscope.components.lessons.redraw import read_request
from mixscope.engine.errors import InputError

PARTS = {part.name: part for part in (*(p for lesson in LESSONS for p in lesson.parts), simulator.PART)}
GAP = Slider("gap", "Gap", 1, 7, 3.5, 0.5)


def extremes(control):
    return list(control.options) if isinstance(control, Choice) else [control.low, control.high]


@pytest.mark.parametrize("name", PARTS)
def test_a_part_draws_at_every_corner_of_its_controls(name, show):
    part, rng = PARTS[name], np.random.default_rng(0)
    ends = {control.name: extremes(control) for control in part.controls}
    states = [{key: value} for key in ends if key not in part.in_sheet for value in ends[key]]
    states += [{key: values[rng.integers(len(values))] for key, values in ends.items()} for _ in range(12)]
    for state in states:
        scene = show(part, **state)
        assert len(scene.charts) == len(part.plots)
        assert sorted(scene.cells) == sorted(part.cells)
        words = " ".join([scene.says, *scene.stats.values(), *scene.cells.values()]).split()
        assert not {"nan", "inf", "None"} & set(words), state
        assert len(json.dumps([for_watching(chart) for chart in scene.charts], allow_nan=False)) < 200_000
    for chart in show(part).charts:
        go.Figure(for_watching(chart))  # raises on anything outside Plotly's schema


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_a_lesson_is_whole(lesson):
    controls = [control for part in lesson.parts for control in part.controls]
    assert len({control.name for control in controls}) == len(controls)
    assert all(control.read(control.default) == control.default for control in controls)
    assert [sum(answer.right for answer in question.answers) for question in lesson.questions] == [1, 1]
    texts = [*lesson.text, *(answer.why for question in lesson.questions for answer in question.answers)]
    assert all(text.count("$") % 2 == 0 for text in texts)
    # In a string that is not raw, the start of \frac or \text turns into a control character.
    assert all(text.isprintable() for text in [*texts, *lesson.formulas.values()])
    inline = [piece for text in texts for piece in prose(text)[1::2]]
    for written in [*map(formula, lesson.formulas.values()), *inline]:
        assert "\\" not in "".join(ElementTree.fromstring(written["props"]["markup"]).itertext())


@settings(max_examples=300, derandomize=True)
@given(st.one_of(st.none(), st.text(), st.floats(), st.floats(0, 8), st.integers(), st.lists(st.integers())))
def test_a_slider_gives_a_value_on_its_grid_or_a_message(raw):
    try:
        value = GAP.read(raw)
    except InputError as error:
        assert "Gap must be a number from 1 to 7" in str(error)  # noqa: PT017
    else:
        assert value in np.arange(1, 7.5, 0.5)
        assert abs(value - float(raw)) <= 0.25


def test_a_bad_value_in_a_link_is_named_and_the_others_are_kept():
    k = Choice("k", "K", {"2": "two", "3": "three"}, "3")
    values, problems = read_address([GAP, k], {"gap": "1e9", "k": "2", "other": "x"})
    assert values == {"gap": 3.5, "k": "2"}
    assert problems == ["In this link, “gap” is set back to 3.5. Gap must be a number from 1 to 7."]


@pytest.mark.parametrize("sent", [None, [], {}, {"start": ["A"], "step": 1}, {"start": "A", "step": 10**6}])
def test_what_the_browser_sends_is_bounded_too(sent):
    with pytest.raises(InputError, match="must be"):
        read_request(PARTS["em"], sent)


def test_a_class_that_asks_for_one_fit_costs_one_fit(workspace):
    fits, calls, all_asked = LiveFits(workspace), [], threading.Barrier(12)

    def compute(_runner, number):
        calls.append(number)
        return number * 2

    def ask(_):
        all_asked.wait()
        return fits(compute, 21)

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(ask, range(12))) == [42] * 12
    assert calls == [21]


def test_the_least_recently_used_fit_is_dropped_and_a_failure_is_not_kept(workspace, monkeypatch):
    monkeypatch.setattr(live, "MOST_KEPT", 2)
    fits, calls = LiveFits(workspace), []

    def compute(_runner, number):
        calls.append(number)
        return 1 / number

    for number in (1, 2, 1, 3, 1, 2):
        fits(compute, number)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            fits(compute, 0)
    assert calls == [1, 2, 3, 2, 0, 0]


def test_experiments_wait_their_turn_while_lessons_go_on(workspace):
    experiments, lessons = LiveFits(workspace, most_at_once=1), LiveFits(workspace)

    def meanwhile(_runner):
        with pytest.raises(NotYet, match="busy"):
            experiments(lambda _: "second")
        return lessons(lambda _: "lesson")

    assert experiments(meanwhile) == "lesson"
    assert experiments(lambda _: "second") == "second"
