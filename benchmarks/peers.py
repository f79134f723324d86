"""Train with another tool, as a process of its own: `python -m benchmarks.peers TOOL CORPUS OUTPUT SETTINGS`.

SETTINGS is a JSON object of the tool's own arguments. Each tool writes binary vectors, as ours do here.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def gensim(corpus: str, output: str, settings: dict[str, Any]) -> None:
    from gensim.models import Word2Vec

    Word2Vec(corpus_file=corpus, **settings).wv.save_word2vec_format(output, binary=True)


def fasttext(corpus: str, output: str, settings: dict[str, Any]) -> None:
    from fasttext import train_unsupervised

    model = train_unsupervised(corpus, verbose=0, **settings)
    with open(output, "wb") as file:
        file.write(f"{len(model.words)} {model.get_dimension()}\n".encode())
        file.writelines(word.encode() + b" " + model[word].tobytes() for word in model.words)


def stanford(corpus: str, output: str, settings: dict[str, Any]) -> None:
    """Stanford GloVe's four programs, from the folder `programs`, with as much memory as in its demo."""
    import numpy as np

    programs, window = Path(settings.pop("programs")), settings.pop("window-size")
    training = " ".join(f"-{name} {value}" for name, value in settings.items())
    with tempfile.TemporaryDirectory(dir=Path(output).parent) as name:
        folder = Path(name)  # they put their temporary files in the working directory
        for command, source, target in (
            ("vocab_count -min-count 5", corpus, "vocab"),
            (f"cooccur -memory 4 -vocab-file vocab -window-size {window}", corpus, "cells"),
            ("shuffle -memory 4", "cells", "shuffled"),
            (
                f"glove -input-file shuffled -vocab-file vocab -save-file v -binary 1 {training}",
                "vocab",
                "log",
            ),
        ):
            program, *flags = command.split()
            with open(folder / source, "rb") as stdin, open(folder / target, "wb") as stdout:
                subprocess.run(
                    [programs / program, *flags], stdin=stdin, stdout=stdout, cwd=folder, check=True
                )
        words = [line.split(b" ")[0] for line in (folder / "vocab").read_bytes().splitlines()]
        # The words' rows and then the contexts', each with its bias last. Its text output is their sum too.
        vectors = np.fromfile(folder / "v.bin").reshape(2, len(words), -1).sum(axis=0)[:, :-1].astype("<f4")
    with open(output, "wb") as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n".encode())
        file.writelines(word + b" " + row.tobytes() for word, row in zip(words, vectors, strict=True))


if __name__ == "__main__":
    tool, corpus, output, settings = sys.argv[1:]
    {"gensim": gensim, "fasttext": fasttext, "stanford": stanford}[tool](corpus, output, json.loads(settings))
