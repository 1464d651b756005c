"""Fitting the starters' score of eight diagnoses."""

from collections import Counter

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from melanalysis.features.embeddings import EMBEDDINGS
from melanalysis.features.measuring import graded_histograms
from melanalysis.models.abcd import CODES, COLOUR_SCALE, COLUMN_SCALE, LEAN, TAUGHT
from melanalysis.models.additive import Additive
from melanalysis.models.colour_components import ColourComponents
from melanalysis.models.differential import BENIGN, CLASSES, DeepDifferential, Differential, starter_title
from melanalysis.models.ridge import balanced_weights, centred_by_source, ridge_logistic

NETWORK_SHARE = 2 / 3
JOINTLY = {False: 0.25, True: 0.5}
"""Without and with the network. On the few plain features, pooling all classes costs melanomas."""
CANCER_WEIGHTS = {
    ("clinical", False): (4, 1, 0.5),
    ("clinical", True): (4, 1, 1),
    ("dermoscopic", False): (4, 1, 2),
    ("dermoscopic", True): (4, 1, 2),
}
"""Of melanoma, basal and squamous cell carcinoma. Weighed alike, carcinomas would use up the false positives."""


class Regressions:
    """Of one table's rows: a multinomial one of all classes, and one of each cancer against the benign rows alone."""

    def __init__(self, table, examples, strength):
        self.examples = examples
        self.labels, self.sources = np.array([x.label for x in examples]), np.array([x.source for x in examples])
        self.row_weights = np.bincount(self.labels)[self.labels] ** -0.5
        self.row_weights /= self.row_weights.mean()
        self._fit_all(table.astype(np.float32), strength)
        self.alone = np.array([self._fit_one(table, label, strength) for label in np.flatnonzero(BENIGN == 0)]).T

    def weights(self, kind, jointly):
        """(d + 1, classes) for a kind of photograph, with its largest source's intercepts less their priors."""
        source = Counter(x.source for x in self.examples if x.kind == kind).most_common(1)[0][0]
        own = self.sources == source
        priors = np.bincount(self.labels[own], self.row_weights[own], len(CLASSES)) + 1
        weights = np.vstack([self.slopes, self.intercepts[source] - np.log(priors)])
        weights[:, BENIGN == 0] = jointly * weights[:, BENIGN == 0] + (1 - jointly) * self.alone
        return weights

    def _fit_all(self, table, strength):
        """Each source has intercepts of its own, so that no weight is spent on telling the clinics apart."""
        names, places = np.unique(self.sources, return_inverse=True)
        scale = 1 / np.sqrt(table.var(axis=0) + 4 / (strength * len(table)))  # the search is shortest on like columns
        design = np.c_[table * scale, np.eye(len(names))[places], np.ones(len(table))].astype(np.float32)
        penalties = np.r_[scale**2 / strength, np.ones(len(names)), 0][:, None]
        truth = np.eye(len(CLASSES))[self.labels] * self.row_weights[:, None]

        def loss(flat):
            weights = flat.reshape(-1, len(CLASSES))
            logs = log_softmax((design @ weights.astype(np.float32)).astype(float), axis=1)
            errors = (np.exp(logs) * self.row_weights[:, None] - truth).astype(np.float32)
            value = (penalties * weights**2).sum() / 2 - (truth * logs).sum()
            return value, (design.T @ errors + penalties * weights).ravel()

        start = np.zeros(design.shape[1] * len(CLASSES))
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x.reshape(-1, len(CLASSES))
        self.slopes = found[: len(scale)] * scale[:, None]
        self.intercepts = dict(zip(names, found[len(scale) : -1] + found[-1], strict=True))

    def _fit_one(self, table, label, strength):
        cases = self.labels == label
        if not cases.any():  # with a collection left out
            return np.r_[np.zeros(table.shape[1]), -10]
        rows = (cases | (BENIGN[self.labels] > 0)) & np.isin(self.sources, self.sources[cases])
        positive, sources = cases[rows], self.sources[rows].tolist()
        centred = centred_by_source(table[rows], positive, sources)
        return ridge_logistic(centred, positive, balanced_weights(positive, sources), strength)


def fitted_network(examples):
    """One fit serves both kinds of photograph."""
    embeddings = EMBEDDINGS.of([x.lesion for x in examples])
    additive = Additive.unweighted(embeddings)
    return additive, Regressions(additive.deviations(embeddings).astype(np.float32), examples, 0.003)


def fitted_starters(examples, network=None):
    """The plain scorer for examples of one kind of photograph and, given the ``network``, the deep one too."""
    lesions, kind = [x.lesion for x in examples], examples[0].kind
    scorers = [Differential(), *([DeepDifferential()] if network else [])]
    scorers[0].codes_ = CODES
    table, colours = scorers[0].feature_table(lesions), ColourComponents.of(graded_histograms(lesions))
    additive = Additive.unweighted(table[[x.label == 0 or BENIGN[x.label] > 0 for x in examples]])
    features, scale = additive.deviations(table), np.r_[COLUMN_SCALE, np.full(colours.table.shape[1], COLOUR_SCALE), 1]
    regressions = Regressions(np.c_[features, colours.table] * scale[:-1], examples, 0.03)
    taught = features @ TAUGHT
    for deep, scorer in zip((False, True), scorers, strict=False):
        weights = regressions.weights(kind, JOINTLY[deep]) * scale[:, None]
        weights[[*range(len(CODES)), -1], 0] += LEAN / taught.std() * np.r_[TAUGHT, -taught.mean()]
        if deep:
            own = NETWORK_SHARE * network[1].weights(kind, JOINTLY[deep])
            weights *= 1 - NETWORK_SHARE
            weights[-1] += own[-1]
            scorer.network_ = Additive(network[0].knots.astype(np.float32), network[0].weights)
            scorer.network_weights_ = own[:-1].astype(np.float32)
        mix = colours.projection @ weights[len(CODES) : -1]
        scorer.colour_mix_ = np.vstack([mix, -colours.centre @ mix]).astype(np.float32)
        scorer.codes_, scorer.additive_, scorer.weights_ = CODES, additive, weights[[*range(len(CODES)), -1]]
        scorer.kind, scorer.title, scorer.jointly_ = kind, starter_title(kind, deep), JOINTLY[deep]
        scorer.cancer_ = np.r_[CANCER_WEIGHTS[kind, deep], np.zeros(len(CLASSES) - 3)]
    return scorers
