"""Waiting for the page and reading it, for the browser tests and the browser benchmark."""

# Software WebGL, for machines without a graphics card.
CHROMIUM_OPTIONS = ["--enable-unsafe-swiftshader"]

_SETTLED = """() => {
    const state = window.store?.getState();
    const waiting = ["requested", "prioritized", "blocked", "executing", "watched", "executed"];
    const busy = !state || !document.querySelector("main > *")
        || waiting.some((stage) => state.callbacks[stage].length)
        || [...document.querySelectorAll(".dash-graph")].some((graph) => !graph.querySelector(".main-svg"))
        || document.querySelector(".dash-graph--pending");
    window.quietFrames = busy ? 0 : (window.quietFrames || 0) + 1;
    return window.quietFrames > 3 && !(window.quietFrames = 0);
}"""


def settle(page):
    """Wait until no callback is under way and every graph is drawn."""
    page.wait_for_function(_SETTLED)


def plotted(page, selector):
    """The traces of the graph at or inside `selector`, as Plotly holds them."""
    settle(page)
    return page.locator(f"{selector} .js-plotly-plot").first.evaluate(
        "(graph) => JSON.parse(JSON.stringify(graph.data))"
    )
