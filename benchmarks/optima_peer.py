"""mclust's results for each candidate: from its default start, and the best plainly sound of 30 more."""

import numpy as np
from common import run_r

from mixscope.engine.arrays import Floats

# Plainly sound: 2(p + 1) rows a component, no variance under 2% of the pooled one or near the rounding.
CODE = """
set.seed(1); n <- nrow(X); p <- ncol(X); Z <- scale(X)
step <- apply(X, 2, function(x) min(diff(sort(unique(signif(x, 10))))))
sound <- function(fit) {
  if (!is.finite(fit$loglik) || min(colSums(fit$z)) < 2 * (p + 1)) return(FALSE)
  k <- ncol(fit$z); v <- fit$parameters$variance
  S <- if (p == 1) array(rep(v$sigmasq, length.out = k), c(1, 1, k)) else v$sigma
  pooled <- matrix(matrix(S, p * p) %*% fit$parameters$pro, p)
  least <- function(M) min(eigen(M / tcrossprod(sqrt(diag(pooled))), TRUE, TRUE)$values)
  wide <- function(V) least(V - 0.02 * pooled) > 0 && least(V - diag(step^2 / 4, p)) > 0
  all(sapply(1:k, function(c) wide(S[, , c])))
}
partition <- function(k, start) {
  if (start %% 3 == 0) return(sample(rep_len(1:k, n)))
  rows <- unique(Z); centres <- rows[sample(nrow(rows), k), , drop = FALSE]
  if (start %% 3 == 1) return(suppressWarnings(kmeans(Z, centres)$cluster))
  max.col(2 * Z %*% t(centres) - rep(rowSums(centres^2), each = n), "first")
}
data <- if (p == 1) X[, 1] else X; control <- emControl(itmax = c(2000, 200))
defaults <- mclustBIC(data, verbose = FALSE)
result <- list()
for (k in 1:9) {
  starts <- if (k > 1) lapply(seq_len(STARTS), function(start) unmap(partition(k, start)))
  for (family in colnames(defaults)) {
    default <- -defaults[k, family]; fine <- FALSE
    if (is.finite(default)) fine <- k == 1 || sound(summary(defaults, data, G = k, modelNames = family))
    best <- if (fine) default else Inf
    for (z in starts) {
      fit <- try(suppressWarnings(me(data = X, modelName = family, z = z, control = control)), TRUE)
      if (!inherits(fit, "try-error") && sound(fit)) best <- min(best, -bic(family, fit$loglik, n, p, k))
    }
    result[[length(result) + 1]] <- list(family = family, k = k, default = default, sound = fine, best = best)
  }
}
"""


def mclust_table(X: Floats, starts: int = 30) -> list[dict]:
    """A row a candidate: family, k, default (BIC), sound (is the default), best (BIC). NaN: no fit."""
    rows = run_r(CODE.replace("STARTS", str(starts)), X)
    return [
        row | {key: np.nan if row[key] is None else row[key] for key in ("default", "best")} for row in rows
    ]
