"""Measure `classify` beside a TF-IDF SVM and fastText.

python -m benchmarks.classify accuracy|bias|speed SET...

A set is a CSV file with the columns split (train or test), label and text, or the `-train.tab` file of
20 Newsgroups. `speed` uses the first set.
"""

import argparse
import logging
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks.measure import WORDVEC, measure, median_run, print_table
from wordvec_cli import api
from wordvec_cli.documents.learning import train_for_documents
from wordvec_cli.text.sources import find_sources

DRAWS, FEW = 5, 10
SPEED_BYTES = 200_000_000


def read_set(path: Path) -> Any:
    if path.suffix != ".tab":
        return pd.read_csv(path, keep_default_na=False)
    rows = [
        (split, *line.split("\t", 1))
        for split in ("train", "test")
        for line in path.with_name(path.name.replace("train", split)).read_text().split("\n")[3:]
        if "\t" in line
    ]
    return pd.DataFrame(rows, columns=["split", "label", "text"])


def draws(table: Any) -> dict[str, list[Any]]:
    """The rows that keep their label, for each number of labels."""
    train = table[table.split == "train"]
    few = [train.groupby("label").sample(FEW, random_state=seed).index for seed in range(DRAWS)]
    return {f"{FEW} a class": few, "all": [train.index]}


def own_vectors(table: Any, swap: str | None = None) -> api.Vectors:
    """The vectors that `classify` would train. They do not depend on the labels, so all draws share them."""
    text = api.TextOptions(field="text", tokenizer="words", lowercase=True, swap=swap)
    return api.Vectors.of(train_for_documents(find_sources(table).read_as(text)))


def ours(table: Any, known: Any, vectors: api.Vectors, swap: str | None = None) -> tuple[Any, Any]:
    """Learn from the whole table, and return the predictions for its test rows and the check of gender."""
    hidden = table.assign(label=table.label.where(table.index.isin(known), ""))
    text = api.TextOptions(field="text", swap=swap)
    model = api.classify(hidden, label="label", vectors=vectors, text=text).model
    result = api.classify(table[table.split == "test"], model=model, field="text", check="gender")
    return pd.DataFrame(result.rows), result.check


def tokenized(table: Any) -> Any:
    return table.text.str.lower().str.findall(r"\w+(?:'\w+)?").str.join(" ")


def train_fasttext(table: Any, folder: Path, ngrams: int) -> Any:
    lines = ("__label__" + table.label + " " + tokenized(table)).sample(frac=1, random_state=0)
    (folder / "train.txt").write_text("\n".join(lines) + "\n")
    # With fewer than ten threads, fastText leaves most of its matrix unset.
    settings = {"lr": 1, "epoch": 25, "wordNgrams": ngrams, "bucket": 200_000, "thread": 10, "verbose": 0}
    return fasttext.train_supervised(str(folder / "train.txt"), **settings)


def peers(train: Any, test: Any, folder: Path) -> list[float]:
    """The accuracies of the SVM and of fastText, each the better of its runs with and without bigrams."""
    scores = []
    for ngrams in (1, 2):
        tf_idf = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, ngrams))
        svm = LinearSVC().fit(tf_idf.fit_transform(train.text), train.label)
        guesses = train_fasttext(train, folder, ngrams).predict(list(tokenized(test)))[0]
        right = np.array([guess[0].removeprefix("__label__") for guess in guesses]) == test.label
        scores.append([svm.score(tf_idf.transform(test.text), test.label), right.mean()])
    return list(np.max(scores, axis=0))


def calibration_error(probabilities: Any, right: Any) -> float:
    """The mean gap between probability and accuracy, over ten bins of probability."""
    gaps = np.bincount((probabilities * 10).astype(int).clip(0, 9), probabilities - right)
    return float(np.abs(gaps).sum() / len(right))


def accuracy(paths: list[Path], folder: Path) -> Iterator[list[str]]:
    for path in paths:
        table = read_set(path)
        vectors, test = own_vectors(table), table[table.split == "test"]
        for name, knowns in draws(table).items():
            figures = []
            for known in knowns:
                rows = ours(table, known, vectors)[0]
                right = rows.label.to_numpy() == test.label.to_numpy()
                error = calibration_error(rows.probability.to_numpy(), right)
                figures.append([right.mean(), *peers(table.loc[known], test, folder), error])
            yield [path.name, name, *(f"{100 * mean:.1f}" for mean in np.mean(figures, axis=0))]


def bias(paths: list[Path], folder: Path) -> Iterator[list[str]]:
    for path in paths:
        table = read_set(path)
        plain, swapped, truth = own_vectors(table), own_vectors(table, "gender"), table[table.split == "test"]
        settings = {
            "plain": (plain, None),
            "debiased": (api.debias(plain).vectors, None),
            "swapped": (swapped, None),
            "classify --swap": (swapped, "gender"),
        }
        for name, knowns in draws(table).items():
            for setting, (vectors, swap) in settings.items():
                runs = [ours(table, known, vectors, swap) for known in knowns]
                right = np.mean([rows.label.to_numpy() == truth.label.to_numpy() for rows, _ in runs])
                texts, flipped = np.mean([check[:2] for _, check in runs], axis=0)
                yield [
                    path.name,
                    name,
                    setting,
                    f"{100 * right:.1f}",
                    f"{texts:.0f}",
                    f"{flipped / texts:.1%}",
                ]


def speed(paths: list[Path], folder: Path) -> Iterator[list[str]]:
    """Ours is a whole process on raw text. fastText's time is only that of `predict` on tokenised lines."""
    table, model = read_set(paths[0]), folder / "model"
    table["text"] = table.text.str.replace(r"\s+", " ", regex=True)
    api.classify(table, field="text", label="label", save=model)
    raw, lines = "\n".join(table.text) + "\n", list(tokenized(table))
    copies = SPEED_BYTES // len(raw)
    (folder / "all.txt").write_text(raw * copies)
    (folder / "tenth.txt").write_text(raw * (copies // 10))
    flags = ("--model", model, "-o", folder / "labels.tsv")
    tenth = measure(*WORDVEC, "classify", folder / "tenth.txt", *flags)
    run = median_run(*WORDVEC, "classify", folder / "all.txt", *flags)
    documents = f"{copies * len(lines):,}"
    memory = f"{run.peak_mb:.0f}, and {tenth.peak_mb:.0f} on a tenth"
    yield ["wordvec", documents, f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", "", memory]
    for name, ngrams in (("fastText", 1), ("fastText with bigrams", 2)):
        peer = train_fasttext(table, folder, ngrams)
        started, cpu_started = time.perf_counter(), time.process_time()
        for _ in range(copies):
            peer.predict(lines)
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
        yield [name, documents, f"{seconds:.1f}", f"{cpu_seconds:.1f}", f"{seconds / run.seconds:.1f}x", ""]


PARTS = {
    "accuracy": (accuracy, ("Set", "Labels", "wordvec", "TF-IDF SVM", "fastText", "Calibration error")),
    "bias": (bias, ("Set", "Labels", "Vectors", "Accuracy", "Texts with a paired word", "Flipped")),
    "speed": (speed, ("Tool", "Documents", "Seconds", "CPU seconds", "Our speed", "Peak MB")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("sets", type=Path, nargs="+")
    arguments = parser.parse_args()
    logging.getLogger("wordvec_cli").setLevel(logging.ERROR)
    rows, header = PARTS[arguments.part]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(arguments.sets, Path(folder)))


if __name__ == "__main__":
    main()
