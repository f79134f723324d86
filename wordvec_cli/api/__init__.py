"""The public Python functions behind the commands. Each loads on first use, so queries never load Numba."""

import importlib
import types

_NAMES_IN = {
    "documents.embedding": "DocumentSearcher Hit",
    "fairness.measures": "Prediction WeatScore",
    "api.transforming": "convert_vectors shrink_vectors Alignment align_vectors",
    "core.messages": "OptionError QueryError UnknownWordError WordvecError",
    "core.options.corpus": "ClusterOptions RunOptions PhraseOptions CooccurOptions VocabOptions TextOptions",
    "analysis.evaluation": "AnalogyScore Evaluation HitRate Score SimilarityScore",
    "analysis.search": "Predictor Searcher",
    "api.bias": "Debiased debias measure_bias",
    "api.comparison": "compare_corpora",
    "api.documents": "Classification LabelledRow classify build_index document_searcher "
    "embed_documents search_documents write_document_vectors",
    "api.encode": "Encoded EncodedArrays encode_text",
    "api.evaluation": "evaluate evaluate_each",
    "api.info": "describe_file",
    "api.plot": "plot_words",
    "api.queries": "analogy neighbors predict predictor searcher similarity",
    "api.text": "count_cooccurrences count_words load_vocabulary join_phrases tokenize",
    "api.training": "train_glove train_sgns train_svd",
    "api.vectorizer": "DocumentVectorizer",
    "api.vectors": "load_vectors save_vectors Vectors",
    "compare.comparison": "WordChange WordFrequency WordHistory Comparison",
    "compare.quotes": "Quote",
    "core.console": "show_progress",
    "core.options.base": "ThreadOptions",
    "core.options.compare": "CompareOptions",
    "core.options.documents": "EncodeOptions DocumentOptions IndexOptions SearchOptions",
    "core.options.fairness": "BiasOptions DebiasOptions",
    "core.options.queries": "PlotOptions EvaluationOptions AnalogyOptions PredictOptions QueryOptions",
    "core.options.training": "CheckpointOptions GloveOptions InitOptions SgnsOptions SvdOptions "
    "GloveRunOptions TrainRunOptions",
    "core.options.vector_files": "ReadOptions WriteOptions",
    "core.vectors": "Subwords Answer Contexts",
    "core.vocabulary": "Vocabulary",
    "count.phrases": "Phrase",
    "documents.classifier": "Classifier Validation",
    "documents.index": "Index",
    "documents.labelling": "Flip SwapCheck",
    "fairness.axis": "Direction",
    "fairness.findings": "BiasReport Change Controls Group Leaning OutsideEvidence ProbeResults WeatResult",
    "figures.time_line": "TimeLine",
    "figures.word_map": "WordMap",
}
_HOME_OF = {name: f"wordvec_cli.{module}" for module, names in _NAMES_IN.items() for name in names.split()}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> object:
    if name in _HOME_OF and name not in globals():
        from wordvec_cli.api.keywords import taking_keywords

        value = getattr(importlib.import_module(_HOME_OF[name]), name)
        globals()[name] = taking_keywords(value) if isinstance(value, types.FunctionType) else value
    if name not in _HOME_OF:
        raise AttributeError(f"wordvec_cli has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
