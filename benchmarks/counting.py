"""Time reading and counting text, and check how both scale.

python -m benchmarks.counting CORPUS [--raw PROSE] [--japanese TEXT] [--threads 2]
"""

import argparse
import filecmp
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import WORDVEC, Run, measure, median_run, print_table

HEADER = ("Run", "Seconds", "Peak MB", "Ratio")

_GENSIM_VOCAB = "import sys, gensim.models as m; m.Word2Vec().scan_vocab(corpus_file=sys.argv[1])"
_GENSIM_PHRASES = """
import sys, gensim.models as m
lines = m.word2vec.LineSentence(sys.argv[1])
with open(sys.argv[2], "w", encoding="utf-8") as out:
    out.writelines(" ".join(line) + "\\n" for line in m.Phrases(lines).freeze()[lines])
"""

Row = tuple[str, str, str, str]


def row(name: str, run: Run, baseline: Run | None = None, of: str = "") -> Row:
    ratio = f"{run.seconds / baseline.seconds:.2f} x the time of {of}" if baseline else ""
    return name, f"{run.seconds:.2f}", f"{run.peak_mb:.0f}", ratio


def against_gensim(corpus: Path, folder: Path, threads: int) -> Iterator[Row]:
    for command, script in (("vocab", _GENSIM_VOCAB), ("phrases", _GENSIM_PHRASES)):
        ours = median_run(*WORDVEC, command, corpus, "--threads", threads, "-o", folder / "out")
        yield row(command, ours)
        yield row(
            f"gensim's {command}", measure(sys.executable, "-c", script, corpus, folder / "out"), ours, "ours"
        )


def scale(corpus: Path, folder: Path, threads: int) -> Iterator[Row]:
    measure(*WORDVEC, "vocab", corpus, "-o", folder / "vocab")
    cooccur = (*WORDVEC, "cooccur", "--vocab", folder / "vocab", "--window", 15, "--threads", threads)
    once = median_run(*cooccur, corpus, "-o", folder / "cells")
    yield row("cooccur --window 15", once)
    yield row(
        "the same, 10 times the corpus",
        measure(*cooccur, *[corpus] * 10, "-o", folder / "cells"),
        once,
        "one",
    )
    spilled = measure(*cooccur, *[corpus] * 10, "--memory", "500M", "-o", folder / "spilled")
    if not filecmp.cmp(folder / "cells", folder / "spilled", shallow=False):
        raise SystemExit("--memory changed the bytes")
    yield row("the same, 10 times, --memory 500M", spilled, once, "one")


def reshaped(corpus: Path, folder: Path) -> Iterator[tuple[int, Path]]:
    """The corpus in short lines, in long ones, and as one line."""
    tokens, path = corpus.read_bytes().split(), folder / "reshaped"
    for size in (4, 1000, len(tokens)):
        path.write_bytes(b"\n".join(b" ".join(tokens[at : at + size]) for at in range(0, len(tokens), size)))
        yield size, path


def line_lengths(corpus: Path, folder: Path, threads: int) -> Iterator[Row]:
    for size, path in reshaped(corpus, folder):
        cooccur = (*WORDVEC, "cooccur", path, "--vocab", folder / "vocab", "-o", folder / "cells")
        one, many = (median_run(*cooccur, "--threads", count) for count in (1, threads))
        yield row(f"cooccur, {size:,} tokens a line", many, one, "one thread")


def tokenizer(name: str, corpus: Path, folder: Path, threads: int) -> Row:
    vocab = (*WORDVEC, "vocab", corpus, "--tokenizer", name, "--lowercase", "-o", folder / "out")
    one, many = (median_run(*vocab, "--threads", count) for count in (1, threads))
    return row(f"vocab --tokenizer {name}, {corpus.stat().st_size / 1e6:.0f} MB", many, one, "one thread")


def rows(arguments: argparse.Namespace, folder: Path) -> Iterator[Row]:
    for section in (against_gensim, scale, line_lengths):
        yield from section(arguments.corpus, folder, arguments.threads)
    for name, corpus in (("words", arguments.raw), ("ja", arguments.japanese)):
        if corpus:
            yield tokenizer(name, corpus, folder, arguments.threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="tokenised text, uncompressed")
    parser.add_argument("--raw", type=Path, help="prose with case and punctuation")
    parser.add_argument("--japanese", type=Path, help="Japanese without spaces")
    parser.add_argument("--threads", type=int, default=2)
    with tempfile.TemporaryDirectory() as folder:
        print_table(HEADER, rows(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
