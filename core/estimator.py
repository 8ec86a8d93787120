"""Any method as a scikit-learn estimator and transformer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_consistent_length, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_feature_names_in, check_array, check_is_fitted, validate_data

from .data.labels import as_codes
from .data.reading import as_table
from .data.spec import MIN_ROWS
from .errors import VarsiftError
from .problem import Problem
from .validation.selection import select


class Selector(TransformerMixin, BaseEstimator):
    """Select variables with a varsift method; then predict with its model, or pass on the chosen columns.

    `at` is the point on the method's knob (by default its own choice), and `options` are the method's.
    `family` is by default read from y, as in Problem. Naming it also tells scikit-learn whether this is a
    classifier, which decides whether its folds are stratified. A DataFrame may hold categories.
    Its rows with gaps are not fitted or predicted, unless `missing` is "fill".
    """

    def __init__(
        self,
        method: str = "pac",
        at: float | None = None,
        options: Mapping[str, Any] | None = None,
        family: str | None = None,
        missing: str = "drop",
    ) -> None:
        self.method, self.at, self.options, self.family = method, at, options, family
        self.missing = missing

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.family == "linear":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags(poor_score=True)
        elif self.family:
            tags.estimator_type = "classifier"
            tags.classifier_tags = ClassifierTags(multi_class=self.family == "multinomial")
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        if y is None:
            raise VarsiftError("Selector requires y to be passed, but the target y is None.")
        frame = self._frame(X, reset=True)
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(frame, y)
        if self.family not in (None, "linear"):
            check_classification_targets(y)
            if len(set(y.tolist())) == 1:
                raise VarsiftError("y holds only one class, so there is nothing to explain.")
        target = "y" + "_" * max(map(len, frame.columns)) if "y" in frame else "y"
        problem = Problem(
            frame.assign(**{target: _as_labels(y)}), target, family=self.family, missing=self.missing
        )
        if self.family == "logistic" and len(problem.rows.outcome.levels) > 2:
            raise VarsiftError(
                "Only binary classification is supported by the logistic family. Use the multinomial."
            )
        options: dict[str, Any] = {"folds": None, **(self.options or {})}
        path = select(problem, self.method, **options)
        self.model_ = replace(path.default if self.at is None else path.at(self.at), rows=None)
        self.support_ = frame.columns.isin(self.model_.encoding.variables)
        self.__dict__.pop("classes_", None)
        if problem.family != "linear":
            self.classes_ = np.unique(y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """NaN, or None among classes, where a value that the model needs is missing or unseen."""
        result = self._predictions(X)
        if not self.model_.outcome.classes:
            return result.prediction.to_numpy()
        labels = self.classes_[np.nan_to_num(self._probabilities(result)).argmax(1)]
        known = result.prediction.notna().to_numpy()
        return labels if known.all() else np.where(known, labels, np.array(None))

    @available_if(
        lambda self: hasattr(self, "classes_") or (self.family != "linear" and not hasattr(self, "model_"))
    )
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._probabilities(self._predictions(X))

    def score(self, X: Any, y: Any) -> float:
        """R², or for classes accuracy."""
        predicted = self.predict(X)
        return float((accuracy_score if self.model_.outcome.classes else r2_score)(y, predicted))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        return X.loc[:, self.support_] if isinstance(X, pd.DataFrame) else X[:, self.support_]

    def get_support(self, indices: bool = False) -> np.ndarray:
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return _check_feature_names_in(self, input_features)[self.support_]

    def _checked(self, X: Any, reset: bool) -> Any:
        least = {"ensure_min_samples": MIN_ROWS if reset else 1}
        return validate_data(self, X, reset=reset, skip_check_array=isinstance(X, pd.DataFrame), **least)

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        frame = pd.DataFrame(self._checked(X, reset))
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(frame.shape[1])])
        frame = frame.set_axis(names, axis=1)
        return as_table(frame).frame if reset else frame

    def _predictions(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self.model_.predict(self._frame(X, reset=False))

    def _probabilities(self, predictions: pd.DataFrame) -> np.ndarray:
        order = as_codes(pd.Series(self.classes_), self.model_.outcome.classes)
        return predictions.iloc[:, 1:-1].to_numpy()[:, order.astype(int)]


def _as_labels(y: np.ndarray) -> Any:
    """Text is taken as it stands: a class may well be called NA."""
    return pd.Categorical(y) if isinstance(y[0], str) else y
