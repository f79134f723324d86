"""Measure the time and peak memory of --group-by, on order lines in random order.

python -m benchmarks.grouping [--millions 100] [--threads 2]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.measure import WORDVEC, measure, print_table

PRODUCTS = 50_000
MILLION = 1_000_000


def write_orders(path: Path, millions: int) -> None:
    """Write orders of ten lines on average, in which a few products are far commoner than the rest."""
    random = np.random.default_rng(0)
    names = pa.array([f"PRODUCT NAME, NUMBER {number}" for number in range(PRODUCTS)])
    schema = pa.schema({"order": pa.int64(), "product": pa.string()})
    with parquet.ParquetWriter(path, schema) as writer:
        for _ in range(millions):
            orders = random.integers(0, millions * MILLION // 10, MILLION)
            products = names.take((PRODUCTS * random.random(MILLION) ** 3).astype(np.int32))
            writer.write_table(pa.table([orders, products], schema=schema))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=100, help="millions of rows")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table, vocabulary = Path(folder, "orders.parquet"), Path(folder, "vocab.txt")
        write_orders(table, arguments.millions)
        flags = ("--field", "product", "--group-by", "order", "--threads", arguments.threads)
        run = measure(*WORDVEC, "vocab", table, *flags, "-o", vocabulary)
    row = (f"{arguments.millions * MILLION:,}", f"{run.seconds:.1f}", f"{run.peak_mb:.0f}")
    print_table(("Rows", "Seconds", "Peak MB"), [row])


if __name__ == "__main__":
    main()
