import pickle

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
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
    ]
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
