"""The candidates to compare, the advanced settings and the Fit button."""

from types import MappingProxyType
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from ...engine.errors import InputError
from ...engine.evidence.stability import ResamplingSettings
from ...engine.mixture.families import FAMILIES, MULTIVARIATE
from ...engine.mixture.settings import MAX_K, SearchSettings
from .fields import number_box, read_resampling, resampling_boxes, whole_number
from .widgets import PATIENT, button, card, folded, note

STATES = MappingProxyType(
    {
        **{
            name: State(name, "value")
            for name in ("k-from", "k-to", "families", "starts", "seed", "refits", "method")
        },
        **{name: State(name, "checked") for name in ("prior", "noise")},
    }
)


def layout(search: SearchSettings, resampling: ResamplingSettings, missing: str) -> Component:
    chosen = [code for code in search.families or () if code in MULTIVARIATE] or list(MULTIVARIATE)
    boxes = [
        dmc.Checkbox(value=code, size="xs", label=[html.Strong(code), f" {FAMILIES[code].description}"])
        for code in MULTIVARIATE
    ]
    families = folded(
        html.Span(id="families-summary"),
        note("A family says how the clusters may differ in size, shape and direction."),
        html.Div(
            [
                html.Button(text, id=f"families-{text.lower()}", className="quiet-link")
                for text in ("All", "None")
            ],
            className="actions",
        ),
        dmc.CheckboxGroup(dmc.Stack(boxes, gap=7), id="families", value=chosen, **{"aria-label": "Families"}),
    )
    gaps = [
        dmc.Radio("Keep them, using the values they have", value="keep"),
        dmc.Radio("Drop them", value="drop"),
    ]
    advanced = folded(
        "Advanced settings",
        _pair(
            number_box("starts", "Starts", search.starts, placeholder="Automatic"),
            number_box("seed", "Seed", search.seed),
        ),
        dmc.Switch(
            id="prior", label="Prior", description="Steadies small or thin clusters", checked=search.prior
        ),
        dmc.Switch(
            id="noise",
            label="Noise component",
            description="Takes in scattered outliers",
            checked=search.noise,
        ),
        dmc.RadioGroup(
            dmc.Stack(gaps, gap=6, mt=6), id="missing-rows", label="Rows with missing cells", value=missing
        ),
        _pair(*resampling_boxes(resampling)),
    )
    return card(
        "Models to compare",
        _pair(
            number_box("k-from", "Fewest clusters", search.k_values[0]),
            number_box("k-to", "Most clusters", search.k_values[-1]),
        ),
        dcc.Store(id="every-family", data=MULTIVARIATE),
        families,
        advanced,
        html.Div(
            [
                html.Div(id="fit-problem"),
                button("Fit", "fit", primary=True, size="md", fullWidth=True, **PATIENT),
            ],
            className="fit",
        ),
        className="model-choice",
    )


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("mixscope", "chooseFamilies"),
        Output("families", "value"),
        Output("families-summary", "children"),
        Input("families", "value"),
        Input("families-all", "n_clicks"),
        Input("families-none", "n_clicks"),
        State("every-family", "data"),
    )


def read_settings(form: dict[str, Any]) -> tuple[SearchSettings, ResamplingSettings]:
    """From the values of `STATES`."""
    low, high = (
        whole_number(form["k-from"], "The fewest clusters"),
        whole_number(form["k-to"], "The most clusters"),
    )
    if low > high:
        raise InputError(f"The fewest clusters ({low}) is above the most ({high}). Swap them.")
    # One step past each limit is enough for the settings to refuse it.
    low, high = (min(max(k, 0), MAX_K + 1) for k in (low, high))
    search = SearchSettings(
        k_values=tuple(range(low, high + 1)),
        families=None if set(form["families"]) == set(MULTIVARIATE) else tuple(form["families"]),
        starts=whole_number(form["starts"], "The number of starts", optional=True),
        seed=whole_number(form["seed"], "The seed"),
        prior=bool(form["prior"]),
        noise=bool(form["noise"]),
    )
    return search, read_resampling(form["refits"], form["method"])


def _pair(*inputs: Any) -> Any:
    return dmc.SimpleGrid(list(inputs), cols=2, spacing="sm")
