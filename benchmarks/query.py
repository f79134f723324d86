"""One query, many queries, and writing text, against gensim: `python -m benchmarks.query FOLDER`.

FOLDER gets about 1.5 GB of random vectors, which later runs reuse.
"""

import argparse
import compileall
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

import wordvec_cli
from benchmarks.measure import WORDVEC, median_run, print_table
from wordvec_cli.api.vectors import Vectors, load_vectors, save_vectors

# Our file, gensim's file, and how gensim loads it.
FILES = {
    "word2vec text": ("v.txt", "v.txt", "load_word2vec_format(path)"),
    "word2vec binary": ("v.bin", "v.bin", "load_word2vec_format(path, binary=True)"),
    "safetensors / gensim's mmap": ("v.safetensors", "v.kv", "load(path, mmap='r')"),
}
GENSIM_QUERY = """
import sys
from gensim.models import KeyedVectors
path, a, b, c = sys.argv[1:]
for word, score in KeyedVectors.{load}.most_similar([b, c], [a]):
    print(word, score, sep="\\t")
"""
QUESTION = ("word1", "word2", "word3")


def random_vectors(words: int, dim: int) -> Vectors:
    matrix = np.random.default_rng(1).standard_normal((words, dim), np.float32) * np.float32(0.2)
    return Vectors([f"word{row}" for row in range(words)], matrix)


def for_gensim(vectors: Vectors) -> KeyedVectors:
    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words, vectors.matrix)
    return keyed


def write_files(folder: Path, words: int, dim: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "v.kv").exists():
        vectors = random_vectors(words, dim)
        for name, _, _ in FILES.values():
            save_vectors(vectors, folder / name)
        for_gensim(vectors).save(str(folder / "v.kv"), separately=["vectors"])


def query_rows(folder: Path, repeats: int) -> Iterator[tuple[str, ...]]:
    for kind, (our_file, their_file, load) in FILES.items():
        ours = median_run(*WORDVEC, "analogy", folder / our_file, *QUESTION, repeats=repeats)
        script = GENSIM_QUERY.format(load=load)
        their_repeats = 1 if kind == "word2vec text" else repeats  # that one takes half a minute
        theirs = median_run(
            sys.executable, "-c", script, folder / their_file, *QUESTION, repeats=their_repeats
        )
        if ours.out.split()[::2] != theirs.out.split()[::2]:
            raise SystemExit(f"{kind}: the answers differ:\n{ours.out}\n{theirs.out}")
        figures = (f"{run.seconds:.2f} s, {run.peak_mb:.0f} MB" for run in (ours, theirs))
        yield kind, *figures, f"{theirs.seconds / ours.seconds:.1f}x"


def many_queries_row(folder: Path, queries: int) -> tuple[str, ...]:
    """Inside one process. gensim answers one query at a time, so a tenth of them are timed."""
    ours, theirs = load_vectors(folder / "v.safetensors"), KeyedVectors.load(str(folder / "v.kv"))
    words, sample = ours.words[:queries], ours.words[: queries // 10]
    theirs.fill_norms()
    started = time.perf_counter()
    found = ours.most_similar_each(words)
    between = time.perf_counter()
    expected = [theirs.most_similar(word) for word in sample]
    our_rate, their_rate = len(words) / (between - started), len(sample) / (time.perf_counter() - between)
    if [answers[0][0] for answers in found[: len(sample)]] != [answers[0][0] for answers in expected]:
        raise SystemExit("many queries: the answers differ")
    return f"{len(words):,}", f"{our_rate:,.0f}/s", f"{their_rate:,.0f}/s", f"{our_rate / their_rate:.1f}x"


def writing_row(folder: Path, repeats: int) -> tuple[str, ...]:
    """Timed inside the process, as at the end of a training run, when Numba is loaded already."""
    vectors, path = random_vectors(100_000, 100), folder / "written.txt"
    save_vectors(vectors, path)
    times = []
    for _ in range(repeats):
        path.unlink()
        started = time.perf_counter()
        save_vectors(vectors, path)
        times.append(time.perf_counter() - started)
    keyed, ours = for_gensim(vectors), float(np.median(times))
    started = time.perf_counter()
    keyed.save_word2vec_format(str(path))
    theirs = time.perf_counter() - started
    return "100,000 x 100", f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.0f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--dim", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=5)
    asked = parser.parse_args()
    folder = asked.folder / f"{asked.words}x{asked.dim}"
    # pip compiles what it installs, gensim included; a checkout may have no bytecode yet.
    compileall.compile_dir(Path(wordvec_cli.__file__).parent, quiet=1)
    write_files(folder, asked.words, asked.dim)
    title = f"One analogy on {asked.words:,} x {asked.dim}"
    print_table((title, "wordvec", "gensim", "Speed"), query_rows(folder, asked.repeats))
    print_table(("Queries at once", "wordvec", "gensim", "Speed"), [many_queries_row(folder, 2_000)])
    print_table(("Writing text", "wordvec", "gensim", "Speed"), [writing_row(folder, asked.repeats)])


if __name__ == "__main__":
    main()
