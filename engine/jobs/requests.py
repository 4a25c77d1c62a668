"""The kinds of work that can be asked for: what each costs, does and leads to."""

from dataclasses import dataclass, fields

from ..analysis import Analysis, choose, extend_search, run_k_test, run_stability
from ..evidence.contest import contenders_of
from ..evidence.draws import SAMPLE_ROWS, OnProgress
from ..evidence.likelihood_ratio import DEFAULT_DRAWS
from ..evidence.stability import ResamplingSettings
from ..mixture.families import families_for
from ..mixture.model import Candidate
from ..mixture.runner import Runner
from ..store.codec import from_json, to_json
from .status import Kind

TYPICAL_STARTS = 10


@dataclass(frozen=True)
class Request:
    kind: Kind = "search"
    candidate: Candidate | None = None
    added_k: tuple[int, ...] = ()  # a search adds these to the range, and keeps the fits it has
    resampling: ResamplingSettings | None = None
    draws: int = DEFAULT_DRAWS

    def text(self) -> str:
        return to_json(self)

    @staticmethod
    def parse(text: str) -> "Request":
        request: Request = from_json(Request, text)
        return request


def cost(request: Request, analysis: Analysis) -> float:
    """The work, roughly, in multiplications for one pass of every component to be fitted."""
    n, p, settings = analysis.n, analysis.p, analysis.settings
    if request.candidate is None:
        done = {fit.candidate.k for fit in analysis.comparison.fits}
        components = sum({*settings.k_values, *request.added_k} - done) * len(
            families_for(p, settings.families)
        )
    else:
        refits = (request.resampling or analysis.resampling).refits
        components = (request.candidate.k + 1) * (2 * request.draws if request.kind == "k-test" else refits)
        n = min(n, SAMPLE_ROWS) + n // 20  # a draw is fitted on a sample, then classifies every row
    effort = max(1.0, (settings.starts or 0) / TYPICAL_STARTS)
    return effort * components * (n * p * (p + 8) + 30 * p**3)


def perform(request: Request, analysis: Analysis, runner: Runner, on_progress: OnProgress) -> Analysis:
    if request.kind == "stability":
        return run_stability(analysis, request.candidate, request.resampling, runner, on_progress)
    if request.kind == "k-test":
        return run_k_test(analysis, request.candidate, request.draws, runner, on_progress)
    # A saved comparison is always a finished one, so a search that was cut short starts afresh.
    return extend_search(analysis, request.added_k, runner, on_progress)


def merge(before: Analysis, after: Analysis, current: Analysis) -> Analysis:
    """Carry what a job changed over to the current state, which the user may have edited meanwhile."""
    changes = {
        field.name: getattr(after, field.name)
        for field in fields(Analysis)
        if getattr(after, field.name) is not getattr(before, field.name)
    }
    choice = current.choice
    # Choosing again drops a contest that was held under a criterion which is no longer the user's.
    return choose(current.changed(**changes), choice.criterion, choice.retained, choice.reason)


def follow_up(request: Request, analysis: Analysis) -> Request | None:
    """A search is followed by resampling, unless that has nothing new to say."""
    if request.kind != "search" or not analysis.has_results:
        return None
    contenders = contenders_of(analysis.comparison, analysis.choice.criterion)
    if analysis.selected in analysis.stabilities and (analysis.contest or len(contenders) < 2):
        return None
    return Request("stability", analysis.selected)
