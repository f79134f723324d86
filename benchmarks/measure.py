"""Time whole processes, and print tables."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wordvec_cli.streams import open_input

WORDVEC = (sys.executable, "-m", "wordvec_cli")

# A child's peak starts from its parent's size, so a small go-between starts the measured process.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds, cpu_seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
open(sys.argv[1], "w").write(f"{seconds} {usage.ru_maxrss} {cpu_seconds}")
sys.exit(os.waitstatus_to_exitcode(status))
"""
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    out: str
    err: str
    cpu_seconds: float = 0.0


def measure(*command: object, env: Mapping[str, str] | None = None, folder: Path | None = None) -> Run:
    """Run a command to its end, and give its wall time and peak resident memory (1 MB = 10^6 bytes)."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as report:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, report.name, *words],
            capture_output=True,
            text=True,
            errors="replace",
            cwd=folder,
            env={**os.environ, **(env or {})},
        )
        if done.returncode:
            raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
        seconds, peak, cpu_seconds = report.read().split()
    return Run(float(seconds), int(peak) * _RSS_UNIT / 1e6, done.stdout, done.stderr, float(cpu_seconds))


def median_run(*command: object, repeats: int = 3, env: Mapping[str, str] | None = None) -> Run:
    runs = sorted((measure(*command, env=env) for _ in range(repeats)), key=lambda run: run.seconds)
    return runs[len(runs) // 2]


def unpacked(corpus: Path, folder: Path) -> Path:
    """The peers read only plain files."""
    with open_input(corpus) as packed:
        if packed.plain_size is not None:
            return corpus
        with open(folder / "corpus.txt", "wb") as plain:
            shutil.copyfileobj(packed, plain)
    return folder / "corpus.txt"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n|" + " --- |" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
