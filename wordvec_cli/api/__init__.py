"""The public Python functions behind the commands. Each loads on first use, so queries never load Numba."""

import importlib
from typing import Any

_HOMES = {
    "api.bias": "measure_bias",
    "api.counting": "count_cooccurrences count_words load_vocabulary",
    "api.debiasing": "debias",
    "api.encode": "encode_text",
    "api.evaluation": "evaluate evaluate_each",
    "api.info": "describe_file",
    "api.plot": "plot_words",
    "api.queries": "analogy neighbors searcher",
    "api.text": "join_phrases tokenize",
    "api.training": "train_glove train_sgns train_svd",
    "api.vector_files": "convert_vectors load_vectors save_vectors",
    "core.errors": "OptionError WordvecError",
    "core.options.counting": "CooccurOptions VocabOptions",
    "core.options.encode": "EncodeOptions",
    "core.options.evaluation": "EvaluationOptions",
    "core.options.fairness": "BiasOptions DebiasOptions",
    "core.options.phrases": "PhraseOptions",
    "core.options.plot": "PlotOptions",
    "core.options.queries": "AnalogyOptions QueryOptions",
    "core.options.run": "ClusterOptions GloveRunOptions RunOptions ThreadOptions TrainRunOptions",
    "core.options.text": "TextOptions",
    "core.options.training": "CheckpointOptions GloveOptions SgnsOptions SvdOptions",
    "core.options.vector_files": "ReadOptions WriteOptions",
    "core.vectors": "Vectors",
    "core.vocabulary": "Vocabulary",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"wordvec_cli.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
