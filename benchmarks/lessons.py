"""How long each lesson's controls take to redraw in Chromium, from the key press to the painted frame.

A first visit to a state computes it; a second finds its fit kept. Needs Chromium on PATH.
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import print_table
from playwright.sync_api import Locator, Page, sync_playwright

from mixscope.components.lessons import LESSONS, simulator
from mixscope.components.lessons.controls import Choice, Control, Slider
from mixscope.components.lessons.lesson import Part
from mixscope.components.server.serving import running_server
from mixscope.components.server.settings import ServerSettings
from mixscope.engine.mixture.warmup import compile_kernels

# Resolves in the first frame after the part's numbers were replaced and none of its charts is still drawing.
WATCH = """(part) => {
    const card = document.getElementById(`part-${part}`);
    window.redrawn = new Promise((resolve) => {
        let began;
        card.addEventListener("keydown", (event) => { began = event.timeStamp }, true);
        const plots = [...card.querySelectorAll(".js-plotly-plot")];
        const before = plots.map((plot) => plot.data);
        const check = () => {
            const drawn = plots.every((plot, index) => plot.data !== before[index])
                && !card.querySelector(".dash-graph--pending");
            if (drawn) setTimeout(() => resolve(performance.now() - began));
            else requestAnimationFrame(check);
        };
        check();
    });
}"""
REST_MILLISECONDS = 200


def redraw_milliseconds(page: Page, part: Part, target: Locator, key: str) -> float:
    page.wait_for_timeout(REST_MILLISECONDS)
    page.evaluate(WATCH, part.name)
    target.press(key)
    return float(page.evaluate("window.redrawn"))


def moves(page: Page, part: Part, control: Control, most: int) -> tuple[Locator, str, str, int]:
    """What takes the keys, the key that moves it, the key that moves it back, and how far it can go."""
    widget = page.locator(f"#{part.id(control.name)}")
    if isinstance(control, Choice):
        return widget.locator(":checked"), "ArrowDown", "ArrowUp", min(most, len(control.options) - 1)
    step = control.step if isinstance(control, Slider) else 1
    above, below = (
        round((control.high - control.default) / step),
        round((control.default - control.low) / step),
    )
    keys = ("ArrowUp", "ArrowDown") if above >= below else ("ArrowDown", "ArrowUp")
    target = widget.get_by_role("slider") if isinstance(control, Slider) else widget
    return target, *keys, min(most, max(above, below))


def open_page(page: Page, name: str, parts: int) -> None:
    page.goto(f"/learn/{name}")
    page.locator(".bench-says:not(:empty)").nth(parts - 1).wait_for()
    page.wait_for_function(
        "[...document.querySelectorAll('.dash-graph')].every((g) => g.querySelector('.xtick'))"
    )


def control_rows(page: Page, most: int) -> Iterator[list[object]]:
    pages = {lesson.name: lesson.parts for lesson in LESSONS} | {"simulator": (simulator.PART,)}
    for name, parts in pages.items():
        open_page(page, name, len(parts))
        for part in parts:
            # The editable table's entries all take one path, so one stands for them.
            for control in (c for c in part.controls if c.name not in part.in_sheet or c.name == "loglik_d"):
                target, forth, back, count = moves(page, part, control, most)
                new = [redraw_milliseconds(page, part, target, forth) for _ in range(count)]
                seen = [redraw_milliseconds(page, part, target, back) for _ in range(count)]
                figures = (statistics.median(new), max(new), statistics.median(seen))
                yield [name, control.label, *(f"{figure:.0f}" for figure in figures)]


def experiment_rows(page: Page, designs: dict[str, str]) -> Iterator[list[object]]:
    for title, query in designs.items():
        open_page(page, f"simulator?repeats=10&{query}", 2)
        began = time.perf_counter()
        page.get_by_role("button", name="Run").click()
        page.get_by_text("In 10 repeats").wait_for()
        yield [title, f"{time.perf_counter() - began:.1f}"]


def main() -> None:
    quick = "--quick" in sys.argv
    designs = {"Default: 300 x 2, K = 3": "", "Largest: 2,000 x 8, K = 6": "rows=2000&columns=8&k=6"}
    compile_kernels()
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(ServerSettings(port=0, data_dir=Path(folder))) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 850})
        page.set_default_timeout(300_000)
        header = ["Page", "Control", "New state, median ms", "Worst ms", "State seen before, median ms"]
        print_table(header, control_rows(page, 1 if quick else 5))
        print()
        chosen = dict(list(designs.items())[: 1 if quick else None])
        print_table(["Simulator's design", "Seconds for 10 repeats"], experiment_rows(page, chosen))


if __name__ == "__main__":
    main()
