import pickle

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import core as vs

from .support import problem, random_frame


@parametrize_with_checks(
    [
        vs.Selector(),
        vs.Selector("forward", family="linear"),
        vs.Selector("pac", family="multinomial"),
        vs.Selector("lasso", at=0.01),
    ],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "as in R, a weight adds no rows to test or adjust by"
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline_and_a_grid_search():
    frame = problem("diabetes").table.frame
    X, y = frame.drop(columns="y"), frame.y
    pipeline = make_pipeline(StandardScaler(), vs.Selector("pac"), Ridge()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"selector__at": [0.01, 0.9]}, cv=3).fit(X, y)
    assert search.best_params_ == {"selector__at": 0.01}
    assert (
        search.best_estimator_[:-1].get_feature_names_out().tolist()
        == vs.select(problem("diabetes")).default.selected
    )


@pytest.mark.parametrize("family", ["linear", "logistic", "multinomial"])
def test_predicts_as_its_model_does_and_pickles_without_the_rows(family):
    frame = random_frame(1, family, n=3000)
    X = frame.drop(columns="y")
    stored = pickle.dumps(vs.Selector("backward", options={"criterion": "bic"}).fit(X, frame.y))
    expected = vs.select(vs.Problem(frame, "y"), "backward", criterion="bic").default.predict(X)
    assert pickle.loads(stored).predict(X).tolist() == expected.prediction.tolist()
    assert family == "linear" or np.array_equal(
        pickle.loads(stored).predict_proba(X), expected.filter(like="p_")
    )
    assert len(stored) < 10_000


def test_takes_gaps_and_a_class_called_na():
    frame = random_frame(1, "multinomial")
    X, y = frame.drop(columns="y").assign(x0=frame.x0.mask(frame.index < 9)), frame.y.replace("u", "NA")
    assert set(vs.Selector("pac", at=0, missing="fill").fit(X, y).predict(X)) <= {"NA", "v", "w"}


def test_every_column_is_a_candidate_and_the_notices_are_kept():
    rng = np.random.default_rng(0)
    X = np.c_[np.arange(60), rng.standard_normal(60), np.ones(60)]
    selector = vs.Selector().fit(X, X[:, 0] + rng.standard_normal(60))
    assert selector.get_support().tolist() == [True, False, False]
    assert "giveaway" in [notice.kind for notice in selector.notices_]


@pytest.mark.parametrize("options", [{}, {"missing": "fill"}, {"missing": "drop"}])
@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_gaps_fit_transform_and_cross_validate(family, as_array, options):
    frame = random_frame(1, family, n=200, p=3, category=False)
    X = frame.drop(columns="y").mask(np.random.default_rng(0).random((200, 3)) < 0.1)
    X, selector = X.to_numpy() if as_array else X, vs.Selector("pac", at=0, family=family, **options)
    passed_on = selector.fit_transform(X, frame.y)
    assert np.array_equal(passed_on, np.asarray(X)[:, selector.get_support()], equal_nan=True)
    assert np.isfinite(cross_val_score(selector, X, frame.y, cv=3, error_score="raise")).all()


def test_by_default_every_row_is_predicted_even_with_a_label_that_training_lacked():
    frame = random_frame(1, n=200, p=3)
    X, y = frame.drop(columns="y"), frame.y + 3 * (frame.group == "b")
    selector = vs.Selector("pac").fit(X, y)
    commonest = selector.predict(X.assign(group=X.group.mode()[0]))
    assert selector.predict(X.assign(group="new")).tolist() == commonest.tolist()
    assert selector.predict(X.assign(group=None)).tolist() == commonest.tolist()
