"""Fits weights under which the right option of each choice is likely."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from ghapp import search

FOLDS = 4
LATE_WORTH = 0.5  # of a file that came late, beside a labelled omission
PENALTY = 1.0  # on the square of each weight


class Table:
    """One row for each option. Late files have a second set of columns, so what is peculiar to them stays there."""

    def __init__(self, choices_by_repository, is_evidence=lambda name: False):
        """Evidence may count for nothing, but never against an option."""
        pairs = [(name, one) for name, choices in choices_by_repository.items() for one in choices if any(one.right)]
        self.repositories = np.array([name for name, _ in pairs])
        self.is_labelled = np.array([choice.is_labelled for _, choice in pairs])
        self.sizes = np.array([len(choice.options) for _, choice in pairs])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.right = np.concatenate([choice.right for _, choice in pairs])
        options = [option for _, choice in pairs for option in choice.options]
        self.names = sorted({name for option in options for name in option})
        columns = {name: at for at, name in enumerate(self.names)}
        values = np.array([value for option in options for value in option.values()], dtype=float)
        places = [columns[name] for option in options for name in option]
        shared = csr_array((values, places, np.cumsum([0, *map(len, options)])))
        self.rows = hstack([shared, shared * np.repeat(~self.is_labelled, self.sizes)[:, None]], format="csr")
        self.rows.eliminate_zeros()
        self.bounds = [(0 if is_evidence(name) else None, None) for name in self.names] + [(None, None)] * len(columns)

    def fit(self, without=()):
        """The weights by name, from all but some repositories."""
        worth = np.where(self.is_labelled, 1, LATE_WORTH) * ~np.isin(self.repositories, list(without))
        start = np.zeros(self.rows.shape[1])
        weights = minimize(
            self._loss, start, args=(worth,), jac=True, method="L-BFGS-B", bounds=self.bounds, tol=1e-5
        ).x
        return {name: round(float(weight), 2) for name, weight in zip(self.names, weights, strict=False)}

    def _loss(self, weights, worth):
        """How unlikely it is that a right option is drawn, and the slope of that."""
        odds = np.exp(np.clip(self.rows @ weights, -200, 200))
        of_all, of_right = np.add.reduceat(odds, self.starts), np.add.reduceat(odds * self.right, self.starts)
        slopes = odds * (np.repeat(worth / of_all, self.sizes) - self.right * np.repeat(worth / of_right, self.sizes))
        loss = worth @ np.log(of_all / of_right) + PENALTY * weights @ weights / 2
        return loss, slopes @ self.rows + PENALTY * weights


def folds_of(repositories):
    return [sorted(repositories)[start::FOLDS] for start in range(FOLDS)]


def save(**weights):
    path = Path(search.__file__).with_name("weights.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | weights, indent=1) + "\n")
