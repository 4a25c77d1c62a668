"""Two browsers on one shared server."""

import re

import pytest
from browser.driving import plotted, settle
from playwright.sync_api import expect
from saved_cases import csv_text
from visitor import Visitor

pytestmark = pytest.mark.browser


@pytest.fixture
def shared(serve):
    return serve(allowed_hosts=("localhost",))


@pytest.fixture
def owner(shared, new_page, tmp_path):
    """A browser that has followed the access link, uploaded a table and fitted it."""
    (tmp_path / "study.csv").write_text(csv_text())
    page = new_page(shared.url)
    page.goto(shared.access_url)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(tmp_path / "study.csv")
    page.locator("#k-to").fill("3")
    button(page, "Fit").click()
    expect(button(page, "Share")).to_be_visible()
    expect(page.locator("#progress")).to_have_count(0)
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shown_link(page, pattern):
    return page.get_by_role("dialog").get_by_text(re.compile(pattern)).last.inner_text()


def create_link(owner, summary_only=False):
    button(owner, "Share").click()
    owner.get_by_label("Summary only").set_checked(summary_only)
    button(owner, "Create link").click()
    return shown_link(owner, "^http.*/analysis/")


def test_a_colleague_sees_the_same_view_changes_nothing_and_goes_on_with_a_copy(shared, owner, new_page):
    address = owner.url.partition("?")[0]
    owner.goto(f"{address}?view=projection&candidate=EII-3")
    points = plotted(owner, "#view")
    link, colleague = create_link(owner), new_page(shared.url)

    colleague.goto(address)
    expect(colleague.get_by_text("There is no such analysis here for you")).to_be_visible()
    colleague.goto("/")
    expect(colleague.get_by_text("open its access link")).to_be_visible()
    expect(colleague.get_by_text("study.csv")).to_have_count(0)

    colleague.goto(link)
    expect(colleague.locator("#tab-projection")).to_have_attribute("aria-current", "page")
    assert plotted(colleague, "#view") == points
    expect(button(colleague, "Share")).to_have_count(0)
    button(colleague, "Make my own copy").click()
    expect(colleague.get_by_role("heading", name="study.csv (copy)")).to_be_visible()

    button(owner, "Revoke").click()
    expect(button(owner, "Revoke")).to_have_count(0)
    colleague.goto(link)
    expect(colleague.get_by_text("its link revoked")).to_be_visible()
    colleague.goto("/")
    expect(colleague.get_by_text("study.csv (copy)")).to_be_visible()
    owner.goto("/")
    expect(owner.get_by_text("study.csv")).to_have_count(1)


def test_a_summary_link_sends_a_browser_no_id_in_any_view(shared, owner, new_page):
    def tour(page):
        received = []
        page.on("response", lambda answer: "_dash-update" in answer.url and received.append(answer))
        for tab in page.get_by_role("navigation", name="Views").get_by_role("link").all():
            tab.click()
            expect(tab).to_have_attribute("aria-current", "page")
            settle(page)
        return "".join(answer.text() for answer in received if answer.status == 200)

    assert "patient-" in tour(owner)
    reader = new_page(shared.url)
    reader.goto(create_link(owner, summary_only=True))
    expect(reader.get_by_text("summary only: it shows no row")).to_be_visible()
    expect(button(reader, "Make my own copy")).to_have_count(0)
    everything = tour(reader)
    assert "Cluster 1" in everything
    assert "patient-" not in everything


def test_an_owner_regains_their_analyses_in_another_browser(shared, owner, new_page):
    owner.goto("/")
    button(owner, "Use another browser").click()
    laptop = new_page(shared.url)
    laptop.goto(shown_link(owner, "^http.*/owner/"))
    button(laptop, "Open my analyses").click()
    laptop.get_by_role("link", name="study.csv").click()
    expect(button(laptop, "Share")).to_be_visible()


def test_on_loopback_the_dialog_says_that_others_cannot_open_a_link(server, page):
    visitor = Visitor(server.url)
    page.goto(f"/analysis/{visitor.fit(visitor.upload(csv_text()), k_to=2, refits=2)}")
    button(page, "Share").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("other people cannot open a link")
    expect(dialog).to_contain_text("mixscope serve --host 0.0.0.0")
    for file in ("report.html", "analysis.mixscope"):
        with page.expect_download() as download:
            dialog.locator(f'a[href*="{file}"]').first.click()
        assert download.value.failure() is None
        assert download.value.suggested_filename == f"table-{file}"
