import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline

from wordvec_cli import api


def test_it_trains_in_a_pipeline_under_grid_search_and_is_saved(folder):
    rng, labels = np.random.default_rng(0), np.arange(120) % 2
    texts = [", ".join(f"T{label}w{word}" for word in rng.integers(0, 20, 20)) for label in labels]
    pipeline = make_pipeline(api.DocumentVectorizer(epochs=2, threads=1), NearestCentroid())
    grid = GridSearchCV(pipeline, {"documentvectorizer__dim": [16, 24]}, cv=2, error_score="raise")
    assert grid.fit(pd.Series(texts), labels).best_score_ > 0.9
    assert grid.best_estimator_[0].transform(["t0w1"]).shape == (
        1,
        grid.best_params_["documentvectorizer__dim"],
    )
    joblib.dump(grid, "grid.joblib")
    assert joblib.load("grid.joblib").predict(texts).tolist() == grid.predict(texts).tolist()


def test_given_vectors_give_the_rows_of_embed(folder):
    api.Vectors(["the", "cat", "dog"], np.eye(3)).save("v.safetensors")
    vectorizer = api.DocumentVectorizer("v.safetensors")
    with pytest.raises(NotFittedError):
        vectorizer.transform(["cat"])
    rows = vectorizer.fit_transform(iter(["The cat!\nDog", None, "v.safetensors"]))
    assert np.array_equal(rows, api.embed_documents("v.safetensors", [["the", "cat", "dog"], [], []]).matrix)
    assert vectorizer.transform([""]).tolist() == [[0, 0, 0]] and vectorizer.transform([]).shape == (0, 3)
    assert vectorizer.set_output(transform="pandas").transform(["cat"]).columns[2] == "documentvectorizer2"
    with pytest.raises(api.OptionError, match="leave out dim"):
        vectorizer.set_params(dim=5).fit(["cat"])
