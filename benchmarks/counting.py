"""Time reading and counting text, and check how both scale.

python -m benchmarks.counting CORPUS [--raw PROSE] [--japanese TEXT] [--threads 2] [--only routes]
"""

import argparse
import filecmp
import json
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

# Prints the seconds that each job takes on a file and on its tokens as lists, with the kernels loaded.
_TOKEN_LISTS = """
import sys, time
from wordvec_cli import api
path, run = sys.argv[1], api.TrainRunOptions(threads=int(sys.argv[2]))
lists = [line.split() for line in open(path, encoding="utf-8")]
jobs = {
    "count_words": lambda corpus: api.count_words(corpus, run=run),
    "train_sgns, 1 epoch": lambda corpus: api.train_sgns(corpus, api.SgnsOptions(epochs=1), run=run),
}
def seconds(job, corpus):
    started = time.perf_counter()
    job(corpus)
    return time.perf_counter() - started
for (name, job), repeats in zip(jobs.items(), (3, 1)):
    job(lists[:2000])
    print(name, *(min(seconds(job, corpus) for _ in range(repeats)) for corpus in (path, lists)), sep="\\t")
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


def tables(corpus: Path, folder: Path) -> Iterator[Path]:
    """The corpus as a field of each kind of table, beside an id and an address."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    lines = corpus.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    urls = [f"https://example.org/{number}" for number in range(len(lines))]
    table = pa.table({"id": range(len(lines)), "url": urls, "text": lines})
    csv.write_csv(table, folder / "t.csv")
    parquet.write_table(table, folder / "t.parquet")
    with open(folder / "t.jsonl", "w", encoding="utf-8") as out:
        out.writelines(json.dumps(record) + "\n" for record in table.to_pylist())
    yield from (folder / f"t.{kind}" for kind in ("csv", "jsonl", "parquet"))


def routes(corpus: Path, folder: Path, threads: int) -> Iterator[Row]:
    """The same text from tables and from Python, and with --swap, against the plain file."""
    vocab = (*WORDVEC, "vocab", "--threads", threads, "-o")
    plain = median_run(*vocab, folder / "plain", corpus, repeats=5)
    yield row("vocab", plain)
    for table in tables(corpus, folder):
        run = median_run(*vocab, folder / "out", table, "--field", "text")
        if not filecmp.cmp(folder / "plain", folder / "out", shallow=False):
            raise SystemExit(f"{table.suffix} changed the bytes")
        yield row(f"vocab --field, {table.suffix}", run, plain, "the plain file")
    swapped = median_run(*vocab, folder / "out", corpus, "--swap", "gender", repeats=5)
    yield row("vocab --swap gender", swapped, plain, "no swap")
    for line in measure(sys.executable, "-c", _TOKEN_LISTS, corpus, threads).out.splitlines():
        name, from_file, from_lists = line.split("\t")
        ratio = f"{float(from_lists) / float(from_file):.2f} x the time of the file"
        yield f"{name}, from token lists", f"{float(from_lists):.2f}", "", ratio


SECTIONS = {section.__name__: section for section in (against_gensim, scale, line_lengths, routes)}


def rows(arguments: argparse.Namespace, folder: Path) -> Iterator[Row]:
    for name in [arguments.only] if arguments.only else SECTIONS:
        yield from SECTIONS[name](arguments.corpus, folder, arguments.threads)
    for name, corpus in (("words", arguments.raw), ("ja", arguments.japanese)):
        if corpus:
            yield tokenizer(name, corpus, folder, arguments.threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="tokenised text, uncompressed")
    parser.add_argument("--raw", type=Path, help="prose with case and punctuation")
    parser.add_argument("--japanese", type=Path, help="Japanese without spaces")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--only", choices=["against_gensim", "scale", "routes"])
    with tempfile.TemporaryDirectory() as folder:
        print_table(HEADER, rows(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
