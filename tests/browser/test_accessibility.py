"""Every page in light and dark, on a phone and by keyboard."""

import pytest
from browser.driving import VIEWS, choose_file, open_view, press, settle, wait_for_results
from browser.planted import planted_file
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_home_and_preview_have_no_serious_finding(results, check_accessibility):
    results.get_by_role("link", name="Analyses").click()
    results.locator("#library").wait_for()
    check_accessibility(results)
    choose_file(results, planted_file())
    for fold in ("Reading options", "Covariance families", "Advanced settings"):
        results.get_by_text(fold).click()
    results.get_by_label("Seed").fill("5")
    check_accessibility(results)
    expect(results.get_by_label("Seed")).to_have_value("5")


def test_views_and_dialogs_have_no_serious_finding(results, check_accessibility):
    for view in VIEWS:
        open_view(results, view)
        check_accessibility(results)
    for dialog in ("Share", "Name clusters"):
        press(results, dialog)
        results.get_by_role("dialog").wait_for()
        check_accessibility(results)
        results.keyboard.press("Escape")


def test_charts_follow_the_colour_scheme(results):
    paper = "document.querySelector('.js-plotly-plot').layout.paper_bgcolor"
    assert results.evaluate(paper) == "#ffffff"
    press(results, "Switch between light and dark")
    results.wait_for_function(f"() => {paper} === '#1b1e25'")
    results.reload()
    wait_for_results(results)
    assert results.evaluate(paper) == "#1b1e25"


def test_nothing_is_wider_than_a_phone(results):
    def width():
        settle(results)
        return results.evaluate("document.documentElement.scrollWidth")

    results.set_viewport_size({"width": 375, "height": 740})
    for view in reversed(VIEWS):
        open_view(results, view)
        assert width() == 375, view
    results.get_by_role("link", name="Analyses").click()
    assert width() == 375
    choose_file(results, planted_file())
    results.locator("#fit").wait_for()
    assert width() == 375


def test_the_keyboard_changes_view_and_candidate_and_keeps_its_place(results):
    results.locator("#tab-candidates").focus()
    results.keyboard.press("Tab")
    results.keyboard.press("Enter")
    expect(results.locator("#view.assignments")).to_be_visible()
    expect(results.locator("#tab-assignments")).to_be_focused()
    for key in (*["Tab"] * 7, "ArrowDown", "ArrowDown", "Enter"):
        results.keyboard.press(key, delay=20)
    expect(results.get_by_text("which is not the model retained")).to_be_visible()
    expect(results.locator(".picker input").first).to_be_focused()
