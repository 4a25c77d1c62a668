"""Small tables with known structure, and ways to fit them, for the tests of the evidence."""

import numpy as np
import pandas as pd

from mixscope.engine import analysis as steps
from mixscope.engine.evidence.fitted import Fitted
from mixscope.engine.evidence.stability import ResamplingSettings
from mixscope.engine.mixture.fitting import fit_candidate
from mixscope.engine.mixture.model import Candidate
from mixscope.engine.mixture.settings import SearchSettings
from mixscope.engine.tables import Selection, table_from_frame


def groups(sizes=(120, 80), p=2, gap=8.0, seed=0):
    """Round groups in a row along the first column, and each row's group."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(seed).standard_normal((len(labels), p))
    X[:, 0] += gap * labels
    return X, labels


def with_gaps(X, share=0.1, seed=0):
    missing = np.random.default_rng(seed).random(X.shape) < share
    missing[missing.all(axis=1), 0] = False
    return np.where(missing, np.nan, X)


def fitted(X, family="VVV", k=2, start=None, **settings):
    fit = fit_candidate(X, Candidate(family, k), SearchSettings(**settings), start=start)
    return Fitted(X, fit, settings.get("prior", False))


def frame_of(X):
    return pd.DataFrame(X, columns=list("abcdefgh")[: X.shape[1]])


def analysed(data, refits=0, selection=None, k_values=(1, 2, 3, 4), families=("EEE", "VVV"), **settings):
    frame = data if isinstance(data, pd.DataFrame) else frame_of(data)
    selection = selection or Selection(tuple(frame.columns))
    search = SearchSettings(k_values, families, **settings)
    analysis = steps.run_search(steps.new_analysis(table_from_frame(frame, "data.csv"), selection, search))
    return steps.run_stability(analysis, resampling=ResamplingSettings(refits)) if refits else analysis
