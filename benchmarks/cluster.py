"""Two one-thread Dask workers against two local threads: `python -m benchmarks.cluster CORPUS`.

It starts its own cluster on loopback. Counting the bytes of shared files needs Linux.
"""

import argparse
import filecmp
import logging
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from distributed import Client, LocalCluster

from benchmarks.measure import WORDVEC, Run, measure, print_table

WORKERS = 2
HEADER = (
    "Command",
    "2 threads",
    "2 workers",
    "Ratio",
    "Same bytes",
    "Work",
    "Between workers",
    "Files read",
    "Files written",
)


def bytes_moved(client: Any) -> Any:
    """So far: what workers have sent to each other, have read from files, and have written to files."""

    def counters(dask_worker: Any) -> list[int]:
        files = psutil.Process().io_counters()
        return [dask_worker.transfer_outgoing_bytes_total, files.read_chars, files.write_chars]

    return np.sum(list(client.run(counters).values()), axis=0)


def work_done(run: Run) -> tuple[int, str]:
    """The tokens or cells that a command reports, summed over its epochs."""
    found = re.findall(r"([\d,]+) (tokens|cells) in", run.err) or re.findall(r"([\d,]+) (tokens),", run.err)
    return sum(int(count.replace(",", "")) for count, _ in found), found[0][1]


def rows(
    client: Any, corpus: Path, folder: Path, repeats: int, round_pairs: int | None
) -> Iterator[tuple[str, ...]]:
    vocab = ("--vocab", folder / "vocab.txt")
    commands = {
        "vocab.txt": ("vocab", corpus),
        "cooccur.bin": ("cooccur", corpus, *vocab),
        "sgns.bin": ("train-sgns", corpus),
        "glove.bin": ("train-glove", folder / "cooccur.bin", *vocab),
    }
    if round_pairs:
        commands = {"sgns.bin": ("train-sgns", corpus, "--round-pairs", round_pairs)}
    for name, command in commands.items():
        ours, theirs = folder / f"cluster-{name}", folder / name
        local = (*WORDVEC, *command, "--threads", WORKERS, "--temp-dir", folder, "-o", theirs)
        remote = (*local[:-1], ours, "--scheduler", client.scheduler.address)
        measure(*remote, *(("--epochs", 1) if command[0].startswith("train") else ()))  # loads the kernels
        before = bytes_moved(client)
        pairs = [(measure(*local), measure(*remote)) for _ in range(repeats)]
        units, unit = work_done(pairs[0][1])
        moved = (bytes_moved(client) - before) / repeats / units
        threads, workers = np.median([[run.seconds for run in pair] for pair in pairs], axis=0)
        yield (
            f"`{command[0]}`",
            f"{threads:.1f} s",
            f"{workers:.1f} s",
            f"{workers / threads:.2f}",
            "yes" if filecmp.cmp(ours, theirs, shallow=False) else "NO",
            f"{units / 1e6:,.0f}M {unit}",
            *(f"{amount:.1f} B" for amount in moved),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--round-pairs", type=int, help="time only train-sgns, with rounds of this length")
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        print_table(HEADER, rows(client, asked.corpus, Path(folder), asked.repeats, asked.round_pairs))
    print("\nTimes are of whole commands. Bytes are for each token or cell of the work.")


if __name__ == "__main__":
    main()
