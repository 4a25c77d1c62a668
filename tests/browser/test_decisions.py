"""What the owner does with results: naming, choosing, testing, scoring, saving and passing on."""

import csv

import pytest
from browser.driving import VIEWS, choose_file, open_view, pick, plotted, press
from browser.planted import GROUPS, as_file, fit_planted, planted_file
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

HOSTILE = "<img src=//example.invalid/x onerror=alert(1)>"


def download(page, link):
    with page.expect_download() as saved:
        link.click()
    return saved.value.path()


def clusters_in(path):
    return [int(row["cluster"]) for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]


def test_hostile_names_stay_text_in_every_view(page):
    header = ("id", HOSTILE, "a.b $x$", "%{x} ![](//example.invalid/y)", "<b>kind</b>")
    fit_planted(page, name="<i>x&amp;.csv", header=header, kinds=("<a href=x>ash", "=1+1", "${params}'"))
    expect(page.get_by_role("heading", level=1)).to_have_text("<i>x&amp;.csv")
    press(page, "Name clusters")
    page.get_by_role("textbox", name="Cluster 1").fill(HOSTILE)
    press(page, "Save")
    expect(page.locator("#legend")).to_contain_text(HOSTILE)
    open_view(page, "projection")
    pick(page, "Colour by", "<b>kind</b>")
    expect(page.locator("[data-chart=projection] .legend")).to_contain_text("<a href=x>ash")
    expect(page.locator("[data-chart=loadings]")).to_contain_text("a.b $x$")
    for view in VIEWS:
        open_view(page, view)
        expect(page.get_by_role("alert")).to_have_count(0)
        markup = page.locator("main img, main b, main i, main svg a")
        assert markup.evaluate_all("(found) => found.map((element) => element.outerHTML)") == []
    expect(page.locator("#view")).to_contain_text(HOSTILE)


def test_another_candidate_can_be_resampled_tested_and_retained_with_a_reason(page):
    fit_planted(page)
    pick(page, "Model", "EEE, K = 2")
    open_view(page, "stability")
    expect(page.get_by_role("heading", name="Stability is still unknown")).to_be_visible()
    page.get_by_label("Stability refits").fill("30")
    press(page, "Run the refits")
    expect(page.locator(".stats")).to_contain_text("30 of 30")

    open_view(page, "alternatives")
    expect(page.locator("[data-sheet=side-by-side] tbody tr td:first-of-type")).to_have_text(["2", "3"])
    page.get_by_label("Simulated tables").fill("19")
    press(page, "Run the test")
    expect(page.locator("#k-test")).to_contain_text("0.05")

    press(page, "Retain this one")
    press(page, "Save")
    expect(page.get_by_text("Say in a few words why")).to_be_visible()
    page.get_by_label("Why").fill("Two kinds are all that the theory needs.")
    press(page, "Save")
    expect(page.get_by_text("EEE, K = 2 was retained by choice")).to_contain_text("the theory needs")
    press(page, "Change")
    page.get_by_label("ICL: also rewards").check()
    pick(page, "Retain", "Whichever ranks first")
    press(page, "Save")
    expect(page.get_by_text("EEE, K = 3 has the lowest ICL")).to_be_visible()
    open_view(page, "candidates")
    assert plotted(page, "[data-chart=icl]")[0]["x"] == [1, 2, 3, 4, 5]


def test_rows_download_and_a_new_file_is_scored(results):
    press(results, "Download")
    dialog = results.get_by_role("dialog")
    rows = download(results, dialog.get_by_role("listitem").filter(has_text="Your rows").get_by_text("CSV"))
    assert clusters_in(rows) == (GROUPS + 1).tolist()
    results.keyboard.press("Escape")

    press(results, "Score a file")
    choose_file(results, as_file("length,width\n0.1,0.2\n15.5,2.5\n"))
    expect(dialog.get_by_role("alert")).to_contain_text("mass")
    choose_file(results, as_file("mass,width,length\n6.1,18.2,5.3\n0.1,0.2,0.3\n-3.1,2.2,16.4\n"))
    expect(dialog).to_contain_text("Scored 3 rows")
    assert clusters_in(download(results, dialog.get_by_role("link", name="CSV"))) == [3, 1, 2]


def test_a_bundle_opens_elsewhere_and_can_be_renamed_duplicated_and_deleted(results, serve, new_page):
    open_view(results, "report")
    bundle = download(results, results.get_by_role("link", name="Bundle"))
    page = new_page(serve().url)
    page.goto("/")
    choose_file(page, {**planted_file("trees.mixscope"), "buffer": bundle.read_bytes()})
    expect(page.locator("#verdict h2")).to_have_text("3 clusters: clear")

    page.get_by_role("link", name="Analyses").click()
    names = page.locator("#library li a")
    page.locator("#library").get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("Trees")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["Trees"])
    press(page, "Duplicate Trees")
    expect(names).to_have_count(2)
    press(page, "Delete Trees")
    press(page, "Delete for good")
    expect(names).to_have_count(1)
    names.click()
    expect(page.locator("#verdict h2")).to_have_text("3 clusters: clear")


def test_upload_views_and_links_work_under_a_path_prefix(serve, new_page, check_accessibility):
    server = serve(path_prefix="/lab/mix/")
    owner, guest = new_page(server.url), new_page(server.url)
    fit_planted(owner, home=server.access_url)
    open_view(owner, "projection")
    assert "/lab/mix/analysis/" in owner.url
    press(owner, "Share")
    owner.get_by_label("Summary only").check()
    press(owner, "Create link")
    link = owner.locator(".share code").inner_text()
    check_accessibility(owner)

    guest.goto(link)
    assert all(trace.get("mode") != "markers" for trace in plotted(guest, "[data-chart=projection]"))
    guest.get_by_role("link", name="Analyses").click()
    expect(guest.get_by_text("open its access link")).to_be_visible()
