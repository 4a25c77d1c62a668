"""What an analysis' address means: which analysis, candidate and view, and with which rights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from dash import State, dcc
from dash.development.base_component import Component

from ...engine.analysis import Analysis
from ...engine.analysis.view import View
from ...engine.jobs.status import Status
from ...engine.mixture.model import Candidate
from ...engine.mixture.results import Fit
from ..figures.theme import Look
from ..server.rights import Access
from ..server.workspace import Workspace

HERE = State("here", "data")  # what `open_scene` takes


def candidate_key(candidate: Candidate) -> str:
    return f"{candidate.family}-{candidate.k}"


@dataclass(frozen=True, eq=False)
class Scene:
    """An address can be old or typed by hand, so a meaningless value in it gives the default."""

    workspace: Workspace
    access: Access
    status: Status
    saved: Analysis
    query: Mapping[str, str]
    dark: bool

    @property
    def ref(self) -> str:
        return self.access.ref

    @property
    def shows_rows(self) -> bool:
        return not self.access.summary_only

    @cached_property
    def label_columns(self) -> list[str]:
        """The columns that can colour the rows."""
        selection = self.saved.selection
        others = [c.name for c in self.saved.table.columns if selection.role_of(c) in ("label", "code")]
        names = [selection.label_column, *others] if self.shows_rows else []
        return [name for name in dict.fromkeys(names) if name is not None]

    @cached_property
    def look(self) -> Look:
        return Look(self.dark, self.query.get("colour") in self.label_columns)

    @cached_property
    def analysis(self) -> Analysis:
        """As saved, with the column that colours the rows as its known label."""
        if not self.look.by_label:
            return self.saved
        return self.saved.changed(selection=replace(self.saved.selection, label_column=self.query["colour"]))

    @cached_property
    def view(self) -> View:
        asked = self.fit_named(self.query.get("candidate"))
        return self.analysis.view(asked.candidate if asked and asked.ok else None)

    def fit_named(self, key: str | None) -> Fit | None:
        return next((fit for fit in self.saved.comparison.fits if candidate_key(fit.candidate) == key), None)

    def option(self, name: str, allowed: Mapping[str, Any], default: str | None = None) -> str:
        """The address' value if it is allowed, or else the default, which is the first unless given."""
        value = self.query.get(name, "")
        return value if value in allowed else default or next(iter(allowed))

    def href(self, **changes: str | None) -> str:
        """This address with some values changed, or removed by None."""
        query = urlencode({name: value for name, value in {**self.query, **changes}.items() if value})
        return f"{self.workspace.settings.path_prefix}analysis/{self.ref}{'?' if query else ''}{query}"

    def store(self) -> Component:
        return dcc.Store(id="here", data={"ref": self.ref, "query": dict(self.query), "dark": self.dark})


def open_scene(workspace: Workspace, here: Mapping[str, Any]) -> Scene:
    ref = here["ref"]
    # The status is read first: if a job ends in between, the next poll sees a new revision.
    access, status = workspace.access(ref), workspace.status(ref)
    analysis = workspace.analysis_for_summary(ref)
    return Scene(workspace, access, status, analysis, here["query"], bool(here["dark"]))
