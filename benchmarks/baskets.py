"""Basket recommendations beside four baselines: `python -m benchmarks.baskets ORDERS.csv...`.

Each table has the columns `order` and `product`. A random fifth of the orders, at most 3,000, is held out.
`--folds N` does that N times, with other orders each time, and pools the results.
Ours is scored by `evaluate --held-out`, and the baselines are asked the same questions.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

import wordvec_cli as wordvec
from benchmarks.measure import print_table
from wordvec_cli.text.held_out import COMMON_WORDS, GUESSES, hide_tokens

MOST_HELD_OUT = 3_000
BATCH = 500

Baskets = list[list[str]]
Matrix = sparse.csr_matrix
Scorer = Callable[[Matrix], np.ndarray]


def split(path: Path, fold: int) -> tuple[Baskets, Baskets]:
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    baskets = table.groupby("order", sort=False)["product"].agg(list).tolist()
    size = min(len(baskets) // 5, MOST_HELD_OUT)
    held = set(np.random.default_rng(0).permutation(len(baskets))[fold * size :][:size])
    return [one for at, one in enumerate(baskets) if at not in held], [baskets[at] for at in sorted(held)]


def as_matrix(baskets: Baskets, index: dict[str, int]) -> Matrix:
    rows = [sorted({index[item] for item in basket if item in index}) for basket in baskets]
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.concatenate(rows).astype(np.int32)
    return sparse.csr_matrix((np.ones(starts[-1], np.float32), columns, starts), (len(rows), len(index)))


def questions(held_out: Baskets, index: dict[str, int]) -> tuple[np.ndarray, Matrix]:
    """The hidden item of each basket that `evaluate` answers, and a matrix of the baskets' other items."""
    counted = wordvec.count_words(held_out, min_count=1).words
    ids = {item: at for at, item in enumerate(counted)}
    stream = np.array([at for basket in held_out for at in (*map(ids.get, basket), -1)])
    lines = ([counted[at] for at in line] for line in hide_tokens([stream]))
    lines = [line for line in lines if line[0] in index and any(item in index for item in line[1:])]
    return np.array([index[line[0]] for line in lines]), as_matrix([line[1:] for line in lines], index)


# Each baseline learns from a matrix of baskets by items, and returns a function that scores such a matrix.
def co_purchases(bought: Matrix) -> Scorer:
    """The sum over a basket's items i of P(j | i)."""
    chances = sparse.diags(1 / bought.sum(axis=0).A1) @ (bought.T @ bought)
    return lambda baskets: (baskets @ chances).toarray()


def item_knn(bought: Matrix) -> Scorer:
    """The sum of the cosines of the items' columns."""
    units = bought @ sparse.diags(bought.sum(axis=0).A1 ** -0.5)
    cosines = (units.T @ units).tocsr()
    return lambda baskets: (baskets @ cosines).toarray()


def als(bought: Matrix, threads: int) -> Scorer:
    """implicit's ALS, with a new basket as a new user. Its default 100 factors are too many for few items."""
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(
            min(100, bought.shape[1] // 10), random_state=0, num_threads=threads, use_gpu=False
        )
        model.fit(bought, show_progress=False)
    return lambda baskets: model.recalculate_user(np.arange(baskets.shape[0]), baskets) @ model.item_factors.T


def hits_of(score: Scorer, hidden: np.ndarray, baskets: Matrix) -> np.ndarray:
    hits = []
    for start in range(0, len(hidden), BATCH):
        some = baskets[start : start + BATCH]
        scores = score(some)
        scores[some.nonzero()] = -np.inf
        best = np.argpartition(-scores, GUESSES, axis=1)[:, :GUESSES]
        hits += (best == hidden[start : start + BATCH, None]).any(axis=1).tolist()
    return np.array(hits)


def results(path: Path, fold: int, threads: int) -> Iterator[tuple[str, list[float]]]:
    """Yield each method's hits and questions, the same outside the commonest items, and its seconds."""
    seen, held_out = split(path, fold)
    wordvec.train_sgns(seen[:200], preset="items", dim=16)  # loads the kernels
    started = time.perf_counter()
    vectors = wordvec.train_sgns(seen, preset="items", threads=threads)
    seconds, result = time.perf_counter() - started, wordvec.evaluate(vectors, held_out=held_out)
    for name, rates, took in ("wordvec", result.held_out, seconds), ("Best sellers", result.commonest, 0):
        yield name, [*(count for rate in rates.values() for count in (rate.right, rate.answered)), took]

    bought, (hidden, baskets) = as_matrix(seen, vectors.index), questions(held_out, vectors.index)
    if len(hidden) != result.held_out["all"].answered:
        raise SystemExit("the baselines would be asked other questions than wordvec was")
    for name, learn in (
        ("Co-purchase counts", co_purchases),
        ("Cosine item-kNN", item_knn),
        ("implicit's ALS", lambda bought: als(bought, threads)),
    ):
        started = time.perf_counter()
        score = learn(bought)
        seconds, hits = time.perf_counter() - started, hits_of(score, hidden, baskets)
        rare = hits[hidden >= COMMON_WORDS]
        yield name, [hits.sum(), len(hits), rare.sum(), len(rare), seconds]


def rows(path: Path, folds: int, threads: int) -> Iterator[tuple[str, ...]]:
    totals: dict[str, np.ndarray] = {}
    for fold in range(folds):
        for name, figures in results(path, fold, threads):
            totals[name] = totals.get(name, 0) + np.array(figures)
    for name, (hits, asked, rare_hits, rare, seconds) in totals.items():
        shares = f"{hits / asked:.1%} of {asked:,.0f}", f"{rare_hits / max(rare, 1):.1%} of {rare:,.0f}"
        yield name, *shares, f"{seconds / folds:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--folds", type=int, choices=range(1, 6), default=1)
    asked = parser.parse_args()
    for path in asked.tables:
        print_table(
            (path.name, "Hit rate", "Outside the 100 commonest", "Training"),
            rows(path, asked.folds, asked.threads),
        )


if __name__ == "__main__":
    main()
