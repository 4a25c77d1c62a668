"""How hard a search works: the sizes of its races and the tolerances that end them."""

import os
from dataclasses import dataclass

from .kernels.race import SAME_OPTIMUM, Plan
from .problem import Problem


def T(name, default):
    return type(default)(os.environ.get("T_" + name, default))


# Candidates this near the lowest BIC or ICL are contenders.
CONTENDING_GAP = 10.0
# Fresh starts in one race, which bounds its memory.
MOST_AT_ONCE = 32
# Up to this size, candidates lend each other starts again after moving to more rows.
MOST_ROWS_REFINED = 50_000


@dataclass(frozen=True)
class Effort:
    fresh_starts: int
    variations: int  # of each neighbouring fit, and of the candidate's own
    rounds: int  # of lending, after the fresh starts
    settled_hits: int  # a candidate keeps being revisited until this many starts agree
    places: int  # optima kept for larger samples to choose from
    race: Plan


def effort_for(problem: Problem) -> Effort:
    fresh = problem.settings.starts or T("fresh", 12)
    at_once = min(fresh, MOST_AT_ONCE)
    plan = Plan(
        first_steps=T("first", 2),
        semifinalists=T("semi", 4) + at_once // 12,
        second_steps=T("second", 5),
        finalists=T("final", 2) + at_once // 25,
        attempts=T("attempts", 8) + at_once // 12,
        most_steps=300,
        tolerance=T("stol", 2e-2) if problem.sample_rows else T("tol", 2e-3),
        patience=T("patience", 25.0),
        margin=T("smargin", 0.3) if problem.sample_rows else SAME_OPTIMUM,
        for_neighbours=True,
    )
    places = T("places", 3) if problem.sample_rows and problem.p <= 100 else 1
    return Effort(fresh, T("vary", 4), T("rounds", 5), T("doubt", 4), places, plan)


def promotion_plan(problem: Problem, tier: int) -> Plan:
    """The race among a candidate's optima when they move to more rows."""
    if not problem.sample_rows:
        return Plan(tolerance=1e-5)
    tolerance = T("ptol", 1e-5) * problem.tiers[tier].total_weight
    return Plan(
        first_steps=T("pfirst", 2),
        semifinalists=T("psemi", 2),
        second_steps=T("psecond", 0),
        finalists=T("pfinal", 1),
        attempts=3,
        most_steps=300,
        tolerance=tolerance,
        margin=max(SAME_OPTIMUM, 3 * tolerance),
        patience=T("ppat", 10.0),
        for_neighbours=bool(problem.sample_rows),
    )


def polishing_plan(problem: Problem) -> Plan:
    return Plan(
        most_steps=2000 if not problem.sample_rows else 200,
        tolerance=max(1e-8, 1e-9 * problem.n) if not problem.sample_rows else 1e-8 * problem.n,
    )
