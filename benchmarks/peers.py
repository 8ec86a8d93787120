"""Times one Python peer: `python peers.py PEER FILE`, with the same input and output as peers.R.

It imports nothing of varsift's, so that a peer can have an environment of its own.
"""

import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np

Array = np.ndarray


def splits(n: int) -> list[tuple[Array, Array]]:
    return [(np.flatnonzero(np.arange(n) % 10 != k), np.arange(k, n, 10)) for k in range(10)]


def lasso_cv(X: Array, y: Array, lambdas: Array) -> Any:
    from sklearn.linear_model import LassoCV

    return LassoCV(alphas=lambdas, cv=splits(len(y)), precompute=True).fit(X, y).mse_path_.mean(1).min()


def adelie(X: Array, y: Array, lambdas: Array, groups: Array | None = None) -> Any:
    import adelie

    binary, loss = len(np.unique(y)) == 2, np.zeros(len(lambdas))
    for train, test in [(np.arange(len(y)), np.arange(0)), *splits(len(y))]:
        family = (adelie.glm.binomial if binary else adelie.glm.gaussian)(y[train])
        fit = adelie.grpnet(
            np.asfortranarray(X[train]),
            family,
            groups=groups,
            lmda_path=lambdas,
            early_exit=False,
            progress_bar=False,
        )
        scores, held = X[test] @ fit.betas.toarray().T + fit.intercepts, y[test, None]
        loss += (2 * (np.logaddexp(0, scores) - held * scores) if binary else (held - scores) ** 2).sum(0)
    return loss.min() / len(y)


def adelie_groups(X: Array, y: Array, lambdas: Array) -> Any:
    """Each column holds a category's codes. Their dummies are orthonormalised once, on all the rows."""
    dummies = (column[:, None] == np.unique(column)[1:] for column in X.T)
    blocks = [np.linalg.qr(block - block.mean(0))[0] * np.sqrt(len(y)) for block in dummies]
    return adelie(np.hstack(blocks), y, lambdas, np.cumsum([0, *(block.shape[1] for block in blocks[:-1])]))


def ikpls(X: Array, y: Array, lambdas: Array) -> Any:
    from ikpls.fast_cross_validation.numpy import PLS

    def loss(held: Array, predicted: Array) -> Array:
        return ((predicted - held) ** 2).sum(axis=(1, 2))

    pls, folds = PLS(algorithm=2, scale_X=False, scale_Y=False), np.arange(len(y)) % 10
    with redirect_stdout(None):
        by_fold = pls.cross_validate(X, y, min(X.shape[1], 30), folds, loss, n_jobs=1, verbose=0)
    return np.sum(list(by_fold.values()), axis=0).min() / len(y)


def lars_path(X: Array, y: Array, lambdas: Array) -> Any:
    from sklearn.linear_model import lars_path

    gram = "auto" if len(y) > X.shape[1] else None
    return sorted(
        lars_path(X - X.mean(0), y - y.mean(), Gram=gram, copy_X=False, max_iter=len(y) - 1)[1][:10]
    )


def pca_per_fold(X: Array, y: Array, lambdas: Array) -> Any:
    from sklearn.decomposition import PCA

    PCA(svd_solver="covariance_eigh").fit(X)
    loss = np.zeros(X.shape[1])
    for train, test in splits(len(y)):
        rows, mean = X[train], y[train].mean()
        pca = PCA(svd_solver="covariance_eigh").fit(rows)
        slopes = pca.components_ @ (rows.T @ (y[train] - mean)) / pca.singular_values_**2
        loss += ((y[test, None] - mean - np.cumsum(pca.transform(X[test]) * slopes, axis=1)) ** 2).sum(0)
    return loss.min() / len(y)


def statsmodels_loop(X: Array, y: Array, lambdas: Array) -> Any:
    """Warm-started backward deletion: by AIC for two classes, and all the way down for more."""
    from statsmodels.api import Logit, MNLogit

    several = len(np.unique(y)) > 2

    def fit(columns: list[int], start: Any = None) -> Any:
        return (MNLogit if several else Logit)(
            y, np.c_[np.ones(len(y)), X[:, columns]], check_rank=False
        ).fit(start, disp=0)

    kept, order = list(range(X.shape[1])), []
    best = fit(kept)
    while kept:
        trials = [
            fit(kept[:j] + kept[j + 1 :], np.delete(best.params, j + 1, 0).ravel("F"))
            for j in range(len(kept))
        ]
        j = int(np.argmin([trial.aic for trial in trials]))
        if trials[j].aic >= best.aic and not several:
            break
        best = trials[j]
        order.append(kept.pop(j))
    return order


def tree_fits(X: Array, y: Array, lambdas: Array) -> Any:
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(min_samples_leaf=5, max_leaf_nodes=32, random_state=0)
    for train, _ in splits(len(y)):
        tree.fit(X[train], y[train])
    return tree.fit(X, y).score(X, y)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peer: Callable[[Array, Array, Array], Any] = globals()[sys.argv[1]]
    numbers = np.fromfile(sys.argv[2])
    n, p = numbers[:2].astype(int)
    X, y, grid = numbers[2 : 2 + n * p].reshape(p, n).T, numbers[-100 - n : -100], numbers[-100:]
    peer(np.asfortranarray(X[:200, :3]), y[:200], grid)  # imports
    times: list[float] = []
    while len(times) < 15 and sum(times) < 3:
        start = time.perf_counter()
        answer = peer(X, y, grid)
        times.append(time.perf_counter() - start)
    tracemalloc.start()
    peer(X, y, grid)
    print(min(times), tracemalloc.get_traced_memory()[1] / 1e6, *np.atleast_1d(answer))
