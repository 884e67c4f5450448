import numpy as np
import pytest

from meshstream.ranker.calibration import fit_calibrator, ideal_threshold
from meshstream.ranker.calibrator import Calibrator, sigmoid
from meshstream.ranker.candidates import Candidates
from meshstream.ranker.examples import Examples


def candidates(citations, each):
    owners, rows = np.divmod(np.arange(citations * each), each)
    return Candidates(owners, rows, citations)


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        ({"rank_cut": 2}, [0.9, 0.6, 0.3, 0.2]),
        ({"threshold": 0.3}, [0.9, 0.4, 0.6, 0.3]),
        ({"metalabeler": True}, [0.9, 0.3, 0.2, 0.1]),
        ({"metalabeler": True, "threshold": 0.2}, [0.9, 0.3, 0.2]),
    ],
)
def test_each_of_the_papers_cuts(cut, expected):
    probabilities = np.array([0.9, 0.4, 0.6, 0.3, 0.2, 0.1])
    chosen = Calibrator(1, 0, **cut).chosen(candidates(2, 3), probabilities, np.array([1.2, 2.7]))
    assert probabilities[chosen].tolist() == expected


def test_fitting_recovers_the_true_probabilities_and_the_best_threshold():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=60_000)
    right = rng.random(60_000) < sigmoid(2 * scores - 1)
    counts = right.reshape(-1, 20).sum(axis=1)
    examples = Examples([], np.empty(0), right, candidates(3_000, 20), counts, counts)
    calibrator = fit_calibrator(examples, scores, "threshold")
    assert (calibrator.slope, calibrator.intercept) == pytest.approx((2, -1), abs=0.05)
    # For true probabilities, the best threshold is half the best F (Lipton et al. 2014).
    micro_f = examples.micro_f(calibrator.probabilities(scores) >= calibrator.threshold)
    assert calibrator.threshold == pytest.approx(micro_f / 2, abs=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_few_labels_give_about_the_threshold_that_many_do(seed):
    def threshold(items):
        rng = np.random.default_rng(seed)
        probabilities = sigmoid(rng.normal(-8, 4, items))
        right = rng.random(items) < probabilities

        def micro_f(cut):
            chosen = probabilities >= cut
            return 2 * (chosen & right).sum() / (chosen.sum() + right.sum())

        return ideal_threshold(micro_f)

    assert threshold(5_000) == pytest.approx(threshold(100_000), abs=0.045)


def test_an_aspect_that_gets_nothing_right_does_not_show_everything():
    assert ideal_threshold(lambda _: 0.0) > 0
