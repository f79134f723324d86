"""Basket recommendations beside four baselines: `python -m benchmarks.baskets ORDERS.csv...`.

Each table has the columns `order` and `product`. A random fifth of the orders, at most 3,000, is held out.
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
from wordvec_cli.analysis.evaluation import HitRate
from wordvec_cli.analysis.held_out import COMMON_WORDS, GUESSES, hide_tokens, hit_rate

MOST_HELD_OUT = 3_000
BATCH = 500

Baskets = list[list[str]]
Matrix = sparse.csr_matrix
Scorer = Callable[[Matrix], np.ndarray]


def split(path: Path) -> tuple[Baskets, Baskets]:
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    baskets = table.groupby("order", sort=False)["product"].agg(list).tolist()
    held = set(np.random.default_rng(0).permutation(len(baskets))[: min(len(baskets) // 5, MOST_HELD_OUT)])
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
    """implicit's ALS with its defaults (100 factors). A new basket is folded in as a new user."""
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(random_state=0, num_threads=threads, use_gpu=False)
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


def shown(rate: HitRate) -> str:
    return f"{rate.hit_rate:.1%} ({rate.low:.1%} to {rate.high:.1%})" if rate.answered else "-"


def rows(path: Path, threads: int) -> Iterator[tuple[str, ...]]:
    seen, held_out = split(path)
    wordvec.train_sgns(seen[:500], preset="items", epochs=1, min_count=1)  # loads the kernels
    started = time.perf_counter()
    vectors = wordvec.train_sgns(seen, preset="items", threads=threads)
    seconds, result = time.perf_counter() - started, wordvec.evaluate(vectors, held_out=held_out)
    yield "wordvec predict", *map(shown, result.held_out.values()), f"{seconds:.1f} s"
    yield "Best sellers", *map(shown, result.commonest.values()), "-"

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
        rates = (hit_rate(some, np.ones_like(some)) for some in (hits, hits[hidden >= COMMON_WORDS]))
        yield name, *map(shown, rates), f"{seconds:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    asked = parser.parse_args()
    for path in asked.tables:
        print_table(
            (path.name, "Hit rate", "Outside the 100 commonest", "Training"), rows(path, asked.threads)
        )


if __name__ == "__main__":
    main()
