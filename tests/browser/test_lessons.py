"""Each lesson's controls, moved as a student would move them, and the numbers that the page then shows."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from browser.driving import plotted, settle
from playwright.sync_api import expect

from mixscope.components.lessons import LESSONS
from mixscope.components.server.routes import workspace_of
from mixscope.engine.mixture.runner import ThreadRunner
from mixscope.engine.simulator import Design, run_repeat

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


def stat(page, part, label):
    return page.locator(f"#{part}-stats div:has(> dt:text-is('{label}')) > dd")


def slider(page, label):
    return page.get_by_role("slider", name=label, exact=True)


def press(control, key, times=1):
    for _ in range(times):
        control.press(key)


def choose(page, part, option):
    page.locator(f"#part-{part}").get_by_role("radio", name=option, exact=True).check()


def open_lesson(page, address):
    page.goto(f"/learn/{address}")
    expect(page.locator(".bench-says").first).not_to_be_empty()
    settle(page)


def test_em_steps_plays_pauses_and_ends_elsewhere_from_another_start(page):
    page.goto("/learn/")
    page.get_by_role("link", name="EM step by step").click()
    expect(stat(page, "em", "Gain in this step")).to_have_text("–")
    ellipse = plotted(page, "#em-mixture-plot")[-1]["x"]
    page.get_by_role("button", name="Step", exact=True).click()
    expect(stat(page, "em", "Gain in this step")).not_to_have_text("–")
    assert plotted(page, "#em-mixture-plot")[-1]["x"] != ellipse

    page.get_by_role("button", name="Play").click()
    expect(slider(page, "Step")).not_to_have_attribute("aria-valuenow", re.compile("^[123]$"))
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    paused_at = int(slider(page, "Step").get_attribute("aria-valuenow"))
    page.wait_for_timeout(600)  # more than two ticks of the player
    climb = plotted(page, "#em-ascent-plot")[-1]["y"]
    assert len(climb) == paused_at + 1
    assert climb == sorted(climb)

    press(slider(page, "Step"), "End")
    press(slider(page, "Step"), "ArrowLeft", 3)
    page.get_by_role("button", name="Play").click()
    expect(slider(page, "Step")).to_have_attribute("aria-valuenow", "30")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(stat(page, "em", "Log-likelihood")).to_have_text("−978.4")
    choose(page, "em", "B")
    expect(stat(page, "em", "Log-likelihood")).to_have_text("−1,068.1")
    expect(page.locator("#em-says")).to_contain_text("90 below the best")


def test_families_refit_and_count(page):
    open_lesson(page, "families")
    expect(stat(page, "families", "Parameters")).to_have_text("9")
    press(page.locator("#part-families").get_by_role("radio", name="EII"), "ArrowRight")
    expect(stat(page, "families", "Parameters")).to_have_text("11")
    choose(page, "families", "VEV")
    expect(page.locator("#families-says")).to_contain_text("lowest BIC of the 14")
    expect(stat(page, "count", "Parameters, d")).to_have_text("24")
    choose(page, "count", "VVV")
    page.get_by_label("Columns, p").fill("10")
    expect(stat(page, "count", "Parameters, d")).to_have_text("197")
    expect(page).to_have_url(re.compile(r"\?family=VEV&counted=VVV&p=10$"))


def test_penalty_table_is_editable_and_icl_parts_from_bic(page):
    open_lesson(page, "penalty")
    expect(page.locator("[id^=table-bic_]")).to_have_text(["933.9", "858.3", "870.7", "860.7", "867.0"])
    page.get_by_label("Log-likelihood of D").fill("")
    expect(page.locator("#table-problem")).to_contain_text("Log-likelihood of D must be a number")
    page.get_by_label("Log-likelihood of D").press_sequentially("-402.5")
    expect(page.locator("#table-says")).to_contain_text("D has the lowest BIC, 0.64 below B")
    expect(page.locator("#table-problem")).to_be_empty()
    page.get_by_role("combobox", name="Family of A").click()
    page.get_by_role("option", name="EII").click()
    expect(page.locator("#table-d_a")).to_have_text("3")
    press(slider(page, "Rows, n"), "End")
    expect(page.locator("#table-bic_b")).to_have_text("875.3")

    expect(stat(page, "overlap", "ICL chooses")).to_have_text("K = 2")
    press(slider(page, "Gap between means, in SDs"), "ArrowLeft", 5)
    expect(page.locator("#overlap-says")).to_contain_text("They disagree")
    expect(stat(page, "overlap", "BIC chooses")).to_have_text("K = 2")
    expect(stat(page, "overlap", "ICL chooses")).to_have_text("K = 1")


def test_bayes_follows_the_keyboard_and_the_pointer(page):
    open_lesson(page, "bayes")
    probability = stat(page, "bayes", "Probability of cluster 1")
    expect(probability).to_have_text("0.846")
    expect(page.locator("#bayes-detail math")).to_contain_text("0.846")
    assert page.locator("#bayes-detail mfrac").evaluate("(element) => element instanceof MathMLElement")
    press(slider(page, "The point’s x"), "ArrowRight", 5)
    expect(probability).to_have_text("0.550")

    # The plotted point shows where x = 1.5 is, and the axis how long a unit is.
    plot = page.locator("#bayes-plane-plot")
    plot.scroll_into_view_if_needed()
    settle(page)
    point = plot.locator(".point").bounding_box()
    zero, two = (plot.locator(".ytick").get_by_text(tick, exact=True).bounding_box()["y"] for tick in "02")
    unit = (zero - two) / 2
    x, y = point["x"] + point["width"] / 2, point["y"] + point["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 0.5 * unit, y - 2 * unit, steps=8)
    page.mouse.up()
    expect(probability).to_have_text(f"{0.55 / (0.55 + 0.45 * np.exp(1.5)):.3f}")
    expect(page).to_have_url(re.compile(r"\?x=2&y=2$"))


def test_coclustering_builds_up(page):
    open_lesson(page, "coclustering")
    expect(stat(page, "four", "A with B")).to_have_text("0.80")
    press(slider(page, "Refits counted"), "ArrowLeft")
    expect(stat(page, "four", "A with B")).to_have_text("0.75")
    assert plotted(page, "#four-matrix-plot")[0]["z"][0] == [1, 0.75, 0.25, 0]

    def shades():
        settle(page)
        return page.locator("#refits-heatmap-plot .js-plotly-plot").evaluate(
            "(graph) => [...new Set(graph.calcdata[0][0].z.flatMap((row) => [...row]))].sort((a, b) => a - b)"
        )

    assert shades() == [0, 100]
    press(slider(page, "Refits so far"), "ArrowRight", 3)
    expect(stat(page, "refits", "Usable refits")).to_have_text("4")
    assert shades() == [0, 25, 50, 75, 100]


def test_projection_shows_what_pca_hides(page):
    open_lesson(page, "projection")
    expect(page.locator("#projection-stats dd")).to_have_text(["37%", "100%"])
    press(slider(page, "SD of three noise directions"), "Home")
    expect(page.locator("#projection-stats dd")).to_have_text(["100%", "100%"])
    press(slider(page, "SD of three noise directions"), "End")
    choose(page, "projection", "spread only")
    expect(page.locator("#projection-stats dd")).to_have_text(["54%", "99%"])
    press(slider(page, "λ, from spreads (0) to means (1)"), "End")
    expect(page.locator("#projection-stats dd")).to_have_text(["54%", "61%"])


def test_misleading_data_get_their_verdicts_and_a_question_explains_itself(page):
    open_lesson(page, "misleading")
    expect(stat(page, "traps", "Verdict")).to_have_text(re.compile("tentative|fragile"))
    choose(page, "traps", "Collapse")
    expect(page.locator("#traps-says")).to_contain_text("15 rows repeat one value")
    expect(stat(page, "traps", "Lowest sound BIC")).to_have_text("K = 1")
    choose(page, "traps", "Outliers")
    press(slider(page, "Strength"), "Home")
    expect(page.locator("#traps-stats dd")).to_have_text(["2", "K = 2", "clear"])

    expect(page.get_by_text("That much is firm")).to_be_hidden()
    page.locator("summary", has_text="not one Gaussian").press("Enter")
    expect(page.get_by_text("That much is firm")).to_be_visible()


def test_the_address_holds_the_state_through_reload_back_and_reset(page):
    open_lesson(page, "bayes?weight=0.5&spread=99")
    expect(page.get_by_text("“spread” is set back to 1")).to_be_visible()
    press(slider(page, "The point’s x"), "ArrowRight", 5)
    expect(page).to_have_url(re.compile(r"bayes\?weight=0.5&x=1.5$"))
    page.reload()
    expect(stat(page, "bayes", "Probability of cluster 1")).to_have_text("0.500")
    press(slider(page, "Weight of cluster 1"), "ArrowLeft", 2)
    page.get_by_role("link", name="Co-clustering").click()
    expect(stat(page, "four", "A with B")).to_have_text("0.80")
    assert urlsplit(page.url).query == ""
    page.go_back()
    expect(stat(page, "bayes", "Probability of cluster 1")).to_have_text("0.400")
    page.get_by_role("button", name="Reset").click()
    expect(stat(page, "bayes", "Probability of cluster 1")).to_have_text("0.846")
    expect(page).to_have_url(re.compile(r"/learn/bayes$"))


def test_the_simulator_repeats_its_experiment_and_opens_an_analysis(page):
    open_lesson(page, "simulator?rows=150&separation=8&family=EII&repeats=200")
    press(slider(page, "Groups, K"), "ArrowLeft")
    expect(stat(page, "simulator", "True model")).to_have_text("EII, K = 2")
    points = [trace for trace in plotted(page, "#simulator-truth-plot") if trace["mode"] == "markers"]
    assert (len(points), sum(len(trace["x"]) for trace in points)) == (2, 150)

    page.get_by_role("button", name="Run").click()
    expect(stat(page, "experiment", "Repeats done")).not_to_have_text("0")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Continue")).to_be_visible()
    press(slider(page, "Separation"), "ArrowRight")
    expect(stat(page, "experiment", "Repeats done")).to_have_text("0")
    choose(page, "experiment", "10")
    page.get_by_role("button", name="Run").click()
    design = Design(k=2, rows=150, separation=8.25, family="EII")
    chosen = [run_repeat(ThreadRunner(1), design, repeat).by_bic.k for repeat in range(10)]
    finding = f"In 10 repeats, BIC chose the true K = 2 in {chosen.count(2)},"
    expect(page.locator("#experiment-says")).to_contain_text(finding)
    assert plotted(page, "#experiment-plot")[0]["y"] == [chosen.count(k) for k in range(1, 6)]

    page.get_by_role("button", name="Open as an analysis").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("truth: EII, K = 2")
    expect(page.get_by_text("2 clusters: clear")).to_be_visible()


def test_a_student_needs_the_access_link_which_can_carry_a_lesson(serve, new_page):
    lecturer = serve(allowed_hosts=("localhost",))
    student, stranger = new_page(lecturer.url), new_page(lecturer.url)
    open_lesson(student, f"em?start=B&step=30&{urlsplit(lecturer.access_url).query}")
    expect(stat(student, "em", "Log-likelihood")).to_have_text("−1,068.1")
    stranger.goto("/learn/em?start=B&step=30")
    expect(stranger.locator("#em-problem")).to_contain_text("needs its access link")
    expect(stranger.locator("#em-stats")).to_be_empty()


def test_a_lesson_opened_while_the_engine_compiles_says_so_and_fills_by_itself(page, server, monkeypatch):
    with monkeypatch.context() as compiling:
        compiling.setattr(workspace_of(server.app), "kernels_ready", lambda: False)
        page.goto("/learn/bayes?y=3.3")
        expect(page.locator("#bayes-problem")).to_contain_text("compiling")
    expect(stat(page, "bayes", "Probability of cluster 1")).to_have_text("0.846")
    expect(page.locator("#bayes-problem")).to_be_empty()


def test_every_page_is_accessible_and_fits_a_phone(new_page, server, check_accessibility):
    page = new_page(server.url, **PHONE)
    page.goto("/learn/")
    expect(page.locator(".course a")).to_have_count(8)
    check_accessibility(page)
    for title in [*(lesson.title for lesson in LESSONS), "The simulator"]:
        page.get_by_role("link", name=title).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.locator(".bench-says:empty")).to_have_count(0)
        page.locator(".answer").evaluate_all("(all) => all.forEach((answer) => { answer.open = true })")
        check_accessibility(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"], title
        overflows = "(all) => all.filter((box) => box.scrollWidth > box.clientWidth + 1).length"
        assert page.locator(".table, .lesson-formulas").evaluate_all(overflows) == 0, title
