import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from feedback.votes import NO, SEEN, UNSURE, YES
from search.space import ExactSpace, unit
from taxonomy.consensus.one_of import file_images
from taxonomy.consensus.one_of.guesses import FALL, RIDGE, Prototypes, Regression, likeness


def library(*sizes):
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return truth, ExactSpace.of(unit(np.eye(32)[truth] + rng.normal(0, 0.12, (len(truth), 32))))


def file(rows, label_count, space):
    """Rows of (image, user, label, vote)."""
    images, users, labels, votes = np.array(rows, np.int64).reshape(-1, 4).T
    return file_images(images, users, labels, votes.astype(np.int8), label_count, space)


def labels_of(filing, size):
    filed = np.full(size, -1)
    for label, finding in enumerate(filing.findings):
        assert (filed[finding.members] == -1).all()
        filed[finding.members] = label
    return filed


def crowd(truth, accuracies, per_image):
    rng, count = np.random.default_rng(1), truth.max() + 1
    return [
        (image, user, label if rng.random() < accuracies[user] else rng.integers(count), YES)
        for image, label in enumerate(truth)
        for user in rng.choice(len(accuracies), per_image, replace=False)
    ]


def test_held_out_cosines_equal_a_refit_without_each_image():
    rng = np.random.default_rng(0)
    features, belief = unit(rng.normal(size=(7, 5))), rng.dirichlet([9, 1, 1], 7)
    moved = features - Prototypes.of(features, belief).middle
    sums = np.array([np.delete(belief, i, 0).T @ np.delete(moved, i, 0) for i in range(7)])
    refit = (moved[:, None] * sums).sum(axis=2) / np.sqrt((sums**2).sum(axis=2) + 1)
    np.testing.assert_allclose(Prototypes.of(features, belief).cosines(features, belief), refit, atol=1e-5)


def test_the_regression_agrees_with_scikit_learn_held_out_and_on_new_images():
    rng = np.random.default_rng(0)
    features, targets = unit(rng.normal(size=(20, 5))), rng.normal(size=(15, 2))
    known, new, model = features[:15], features[15:], KernelRidge(RIDGE, kernel="rbf", gamma=FALL / 2)
    regression = Regression.of(known)
    held_out = cross_val_predict(model, known, targets, cv=LeaveOneOut())
    np.testing.assert_allclose(regression.held_out(targets), held_out, atol=0.03)
    predicted = likeness(new, regression.landmarks) @ regression.weights(targets)
    np.testing.assert_allclose(predicted, model.fit(known, targets).predict(new), atol=0.03)


def test_a_no_to_every_label_outvotes_a_yes_as_one_answer():
    _, space = library(3, 3)
    none = [(0, user, label, NO) for user in (1, 2) for label in (0, 1)]
    assert labels_of(file([(0, 0, 0, YES), *none], 2, space), 6)[0] == -1


@pytest.mark.parametrize("sizes", [(60, 60, 60), (300, 40, 12)])
def test_looks_repair_a_noisy_crowd_and_a_random_clicker_loses_trust(sizes):
    truth, space = library(*sizes)
    filing = file(crowd(truth, [0, 0.7, 0.7, 0.7, 0.7], 2), 3, space)
    filed = labels_of(filing, len(truth))
    assert min((filed[truth == label] == label).mean() for label in range(3)) > 0.9
    assert filing.trust[0] < 0.25 < 0.8 < filing.trust[1]
    assert filing.converged


def test_a_lone_labeller_stands_against_looks():
    truth, space = library(40, 40)
    said = truth.copy()
    said[:3] = 1
    filing = file([(image, 7, label, YES) for image, label in enumerate(said)], 2, space)
    assert labels_of(filing, 80).tolist() == said.tolist()
    assert filing.trust == {7: pytest.approx(1)}
    assert [finding.agreement for finding in filing.findings] == [1, 1]


def test_unanswered_images_are_predicted_and_strangers_are_rejected():
    truth, space = library(80, 80, 80)
    filing = file([(image, 0, truth[image], YES) for image in range(0, 160, 2)], 2, space)
    filed = labels_of(filing, 240)
    assert (filed[1:160:2] == truth[1:160:2]).mean() > 0.85
    assert (filed[160:] == -1).all()
    assert filing.findings[0].voted.tolist() == (filing.findings[0].members % 2 == 0).tolist()


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_labels_that_looks_cannot_predict_take_no_predicted_members(share):
    _, space = library(150, 150)
    donor = np.random.default_rng(2).random(300) < share
    filing = file([(image, 0, donor[image], YES) for image in range(0, 300, 2)], 2, space)
    assert (labels_of(filing, 300)[1::2] == -1).all()
    assert not any(finding.predictable for finding in filing.findings)


def test_a_no_rules_a_label_out_and_other_marks_say_nothing():
    _, space = library(3, 3)
    rows = [(0, 0, 0, NO), (2, 0, 0, SEEN), (3, 0, 1, UNSURE), (4, 0, 0, YES)]
    assert labels_of(file(rows, 2, space), 6).tolist() == [1, -1, -1, -1, 0, -1]
    assert labels_of(file([*rows, (0, 0, 1, NO)], 2, space), 6).tolist() == [-1, -1, -1, -1, 0, -1]


def test_a_user_counts_once_with_their_latest_answer():
    _, space = library(2, 2)
    assert labels_of(file([(0, 0, 0, YES)] * 9 + [(0, 0, 1, YES)], 2, space), 4)[0] == 1
    assert labels_of(file([(0, 0, 0, YES)] * 9 + [(0, 1, 1, YES), (0, 2, 1, YES)], 2, space), 4)[0] == 1


def test_an_unknown_label_is_refused():
    with pytest.raises(ValueError, match="from 0 to 1"):
        file([(0, 0, 2, YES)], 2, library(2)[1])


@given(st.integers(1, 3), st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3), st.integers(0, 2)), max_size=20))
def test_every_answered_image_of_a_tiny_library_is_filed_once(count, rows):
    filing = file([(image, user, label % count, YES) for image, user, label in rows], count, library(3, 3)[1])
    assert set(np.flatnonzero(labels_of(filing, 6) >= 0)) >= {row[0] for row in rows}
    assert all(((f.confidence > 0) & (f.confidence <= 1)).all() for f in filing.findings)
    assert all(0 <= trust <= 1 for trust in filing.trust.values())
