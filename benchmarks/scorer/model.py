"""A logistic model in which each check has its own weights, drawn towards those that all checks share."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from benchmarks.scorer.directions import DIRECTIONS

TO_SHARED, TO_PRIOR, BIAS_TO_SHARED = 20.0, 4.0, 0.3  # how hard weights are drawn, in labels' worth
_CLEARANCE = 0.7  # in log odds, as the bars are, between a made-up example and the bar


def fitted(labels, bars):
    """The weights of each check. A made-up example pulls only until it is on its side of its check's bar."""
    cells = [
        (index, (label.check, name), value)
        for index, label in enumerate(labels)
        for name, value in (label.signals | {"bias": 1}).items()
    ]
    columns = {key: at for at, key in enumerate(sorted({key for _, key, _ in cells}))}
    names = sorted({name for _, name in columns})
    indexes, keys, values = zip(*(cell for cell in cells if cell[2]), strict=True)
    shape = len(labels), len(columns)
    table = csr_array((values, (indexes, [columns[key] for key in keys])), shape, dtype=float)
    right, counts, made_up = np.array([(each.is_right, each.weight, each.is_made_up) for each in labels]).T
    name_of, side = np.array([names.index(name) for _, name in columns]), 2 * right - 1
    bar = np.array([bars[label.check] for label in labels])
    prior = np.array([DIRECTIONS.get(name, 0) for name in names])
    pulls = np.array([BIAS_TO_SHARED if name == "bias" else TO_SHARED for _, name in columns])
    to_prior = np.array([BIAS_TO_SHARED if name in ("bias", "@omission") else TO_PRIOR for name in names])

    def loss(weights):
        shared = (np.bincount(name_of, pulls * weights) + to_prior * prior) / (np.bincount(name_of, pulls) + to_prior)
        odds, apart = table @ weights, weights - shared[name_of]
        short = np.maximum(0, _CLEARANCE - side * (odds - bar))
        errors = np.where(made_up, short**2 / 2, np.logaddexp(0, odds) - right * odds)
        slopes = np.where(made_up, -side * short, expit(odds) - right)
        penalty = (pulls @ apart**2 + to_prior @ (shared - prior) ** 2) / 2
        return counts @ errors + penalty, table.T @ (counts * slopes) + pulls * apart

    bounds = [(0 if way > 0 else None, 0 if way < 0 else None) for way in prior[name_of]]
    best = minimize(loss, np.zeros(len(columns)), jac=True, bounds=bounds, method="L-BFGS-B").x
    found = {}
    for (check, name), weight in zip(columns, best, strict=True):
        found.setdefault(check, {})[name] = float(weight)
    return found
