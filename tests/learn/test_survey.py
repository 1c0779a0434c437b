"""What `evaluate --study` says of a table, beside NumPy and scikit-learn."""

import csv
import json
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier

from driver import BUILD

ERRATIC = Path(__file__).parents[2] / "tests/fixtures/erratic-sweep.csv"
FEATURES = ("nodes", "procs", "filestrategy", "spatiality", "reqsize", "totaldata")
LEVELS = {"shared-file": -1, "file-per-process": 1, "contiguous": -1, "strided": 1}


class Survey(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        words = [BUILD / "stripecast", "evaluate", ERRATIC, "-q", "--format=json", "--algorithm=rf"]
        words += ["--study=best-counts,correlations,variability,pca,importance", "--folds=37"]
        cls.study = json.loads(subprocess.check_output(words))
        cells = defaultdict(lambda: defaultdict(list))
        with ERRATIC.open() as table:
            for row in csv.DictReader(table):
                pattern = tuple(float(LEVELS.get(row[name], row[name])) for name in FEATURES)
                cells[pattern][int(row["ost_number"])].append(float(row["bandwidth"]))
        cls.cells = cells
        cls.counts = sorted(next(iter(cells.values())))
        cls.medians = np.array([[np.median(c[n]) for n in cls.counts] for c in cells.values()])
        cls.valid = cls.medians >= 0.9 * cls.medians.max(axis=1, keepdims=True)
        cls.x = np.array(list(cells))
        cls.x[:, [0, 1, 4, 5]] = np.log2(cls.x[:, [0, 1, 4, 5]])

    def column(self, table, key):
        return [row[key] for row in self.study[table]]

    def test_best_counts(self):
        expected = np.bincount(self.valid.argmax(axis=1), minlength=len(self.counts))
        self.assertEqual(self.column("best_counts", "patterns"), expected.tolist())

    def test_variability(self):
        for row in self.study["variability"]:
            runs = [cell[row["count"]] for cell in self.cells.values()]
            shares = [np.std(values, ddof=1) / np.median(values) for values in runs]
            ours = [row["lower_quartile"], row["median"], row["upper_quartile"]]
            np.testing.assert_allclose(ours, np.quantile(shares, [0.25, 0.5, 0.75]), rtol=1e-5)
        self.assertEqual(self.column("variability", "count"), self.counts)

    def test_correlations(self):
        rising = self.valid[:, -1] & ~self.valid[:, 0]
        for key, chosen in (("all", np.ones_like(rising)), ("rising", rising)):
            runs = [
                (*pattern, count, value)
                for is_in, (pattern, cell) in zip(chosen, self.cells.items())
                for count, values in cell.items()
                for value in values
                if is_in
            ]
            expected = np.corrcoef(np.array(runs).T)[-1, :-1]
            np.testing.assert_allclose(self.column("correlations", key), expected, atol=1e-5)

    def test_principal_components(self):
        standard = (self.x - self.x.mean(axis=0)) / self.x.std(axis=0)
        peer = PCA(4).fit(standard)
        for k, scores in enumerate(peer.transform(standard).T):
            *loadings, share = self.column("pca", f"pc{k + 1}")
            expected = np.corrcoef(scores, standard.T)[0, 1:]
            expected *= np.sign(expected @ loadings)
            np.testing.assert_allclose(loadings, expected, atol=1e-4)
            self.assertAlmostEqual(share, peer.explained_variance_ratio_[k], places=5)

    def test_mean_decrease_in_impurity(self):
        peer = RandomForestClassifier(1000, random_state=1).fit(self.x, self.valid.argmax(axis=1))
        ours = self.column("importance", "mdi")
        np.testing.assert_allclose(ours, peer.feature_importances_, atol=0.015)
