"""Our learners beside scikit-learn and XGBoost: equal where deterministic, else within noise."""

import unittest

import numpy as np
import xgboost
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from sklearn.neighbors import KNeighborsClassifier

from driver import fit

TREES = 1000


def problem(rows, levels, seed=0):
    """Four noisy classes over five columns, which have `levels` values each."""
    random = np.random.default_rng(seed)
    values = np.sort(random.random((levels, 5)), axis=0).astype(np.float32)
    x = np.take_along_axis(values, random.integers(levels, size=(rows, 5)), axis=0)
    signal = np.sin(4 * x[:, 0]) + 2 * x[:, 1] * x[:, 2] + 0.3 * random.normal(size=rows)
    labels = np.digitize(signal, np.quantile(signal, [0.2, 0.5, 0.8]))
    return x, labels, signal.astype(np.float32), random.random((200, 5)).astype(np.float32)


class Deterministic(unittest.TestCase):
    def test_knn_equals_scikit_learn(self):
        x, labels, _, test = problem(300, 200)
        expected = KNeighborsClassifier().fit(x, labels).predict_proba(test)
        np.testing.assert_allclose(fit("knn", x, labels, test).outputs, expected, atol=1e-6)

    def check_boosting(self, x, labels, test, rounds, margin):
        settings = {"objective": "multi:softprob", "num_class": labels.max() + 1}
        settings |= {"tree_method": "exact", "base_score": 0.5, "nthread": 1}
        peer = xgboost.train(settings, xgboost.DMatrix(x, labels), rounds)
        ours = fit("gb", x, labels, test, trees=rounds, threads=2).outputs
        np.testing.assert_allclose(ours, peer.predict(xgboost.DMatrix(test)), atol=margin)

    def test_boosting_equals_xgboost(self):
        x, labels, _, _ = problem(400, 100)
        self.check_boosting(x, labels, x, 100, 1e-4)

    def test_boosting_equals_xgboost_on_repeated_rows(self):
        x, labels, _, _ = problem(3000, 3)
        self.check_boosting(x, labels, x, 100, 1e-4)

    def test_boosting_equals_xgboost_between_the_training_values(self):
        # With one column no two splits tie, so the thresholds themselves must agree.
        x, labels, _, test = problem(400, 100)
        self.check_boosting(x[:, :1], labels, test[:, :1], 100, 1e-4)

    def test_gaussian_process_equals_scikit_learn(self):
        x, _, y, test = problem(120, 100)
        ours = fit("gp", x, y, test)
        first_held_out, noise, *lengths = ours.chosen
        kernel = Matern(lengths, nu=1.5) + ConstantKernel(1.0)
        peer = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None)
        centred = y.astype(float) - y.mean(dtype=float)
        expected = peer.fit(x, centred).predict(test) + y.mean()
        np.testing.assert_allclose(ours.outputs[:, 0], expected, atol=1e-5)
        without_first = peer.fit(x[1:], centred[1:]).predict(x[:1])[0] + y.mean()
        self.assertAlmostEqual(first_held_out, without_first, places=5)
        # The last two columns have no effect, and the likelihood must find that out.
        self.assertGreater(min(lengths[3:]), max(lengths[:3]))


class Random(unittest.TestCase):
    """Ours must be about as far from the peer as the peer is from itself with another seed."""

    def check(self, method, peer, rows, levels):
        x, labels, signal, test = problem(rows, levels)
        y = signal if method == "et-values" else labels

        def predict(seed):
            forest = peer(TREES, random_state=seed).fit(x, y)
            return forest.predict(test)[:, None] if y is signal else forest.predict_proba(test)

        first = predict(1)
        noise = np.abs(first - predict(2)).mean()
        distance = np.abs(fit(method, x, y, test, TREES, threads=2).outputs - first).mean()
        self.assertLess(distance, 1.25 * noise)

    def test_random_forest(self):
        self.check("rf", RandomForestClassifier, 300, 100)

    def test_random_forest_on_repeated_rows(self):
        self.check("rf", RandomForestClassifier, 1000, 3)

    def test_random_forest_with_more_values_than_bins(self):
        self.check("rf", RandomForestClassifier, 500, 1000)

    def test_extra_trees(self):
        self.check("et", ExtraTreesClassifier, 300, 100)

    def test_extra_trees_on_repeated_rows(self):
        self.check("et", ExtraTreesClassifier, 1000, 3)

    def test_extra_trees_regression(self):
        self.check("et-values", ExtraTreesRegressor, 300, 100)

    def test_mean_decrease_in_impurity(self):
        for method, peer in (("rf", RandomForestClassifier), ("et", ExtraTreesClassifier)):
            for rows, levels in ((300, 100), (1000, 3)):
                x, labels, _, test = problem(rows, levels)
                expected = peer(TREES, random_state=1).fit(x, labels).feature_importances_
                ours = fit(method, x, labels, test, TREES, threads=2).chosen
                np.testing.assert_allclose(ours, expected, atol=0.008)

    def test_the_check_tells_the_two_forests_apart(self):
        with self.assertRaises(AssertionError):
            self.check("et", RandomForestClassifier, 300, 100)
