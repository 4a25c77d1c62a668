"""Gaussian mixtures on arrays: families, EM, soundness, criteria and the search."""
