"""Train with another tool, as a process of its own: `python -m benchmarks.peers TOOL CORPUS OUTPUT SETTINGS`.

SETTINGS is a JSON object of the tool's own arguments. Both tools write word2vec binary, as ours do here.
"""

import json
import sys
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


if __name__ == "__main__":
    tool, corpus, output, settings = sys.argv[1:]
    {"gensim": gensim, "fasttext": fasttext}[tool](corpus, output, json.loads(settings))
