"""The public Python functions behind the commands. Each loads on first use, so queries never load Numba."""

import importlib
import types

_NAMES_IN = {
    "analysis.evaluation": "AnalogyScore Evaluation HitRate Score SimilarityScore",
    "analysis.prediction": "Predictor",
    "analysis.search": "Searcher",
    "api.alignment": "Alignment align_vectors",
    "api.bias": "measure_bias",
    "api.classification": "Classification LabelledRow classify",
    "api.comparison": "compare_corpora",
    "api.counting": "count_cooccurrences count_words load_vocabulary",
    "api.debiasing": "Debiased debias",
    "api.documents": "build_index document_searcher embed_documents search_documents write_document_vectors",
    "api.encode": "Encoded EncodedArrays encode_text",
    "api.evaluation": "evaluate evaluate_each",
    "api.info": "describe_file",
    "api.plot": "plot_words",
    "api.queries": "analogy neighbors predict predictor searcher similarity",
    "api.shrinking": "convert_vectors shrink_vectors",
    "api.text": "join_phrases tokenize",
    "api.training": "train_glove train_sgns train_svd",
    "api.vector_files": "load_vectors save_vectors",
    "api.vectorizer": "DocumentVectorizer",
    "api.vectors": "Vectors",
    "compare.comparison": "Comparison",
    "compare.quotes": "Quote",
    "compare.rows": "WordChange WordFrequency WordHistory",
    "core.console": "show_progress",
    "core.errors": "OptionError QueryError UnknownWordError WordvecError",
    "core.options.compare": "CompareOptions",
    "core.options.counting": "CooccurOptions VocabOptions",
    "core.options.documents": "DocumentOptions IndexOptions SearchOptions",
    "core.options.encode": "EncodeOptions",
    "core.options.evaluation": "EvaluationOptions",
    "core.options.fairness": "BiasOptions DebiasOptions",
    "core.options.phrases": "PhraseOptions",
    "core.options.plot": "PlotOptions",
    "core.options.queries": "AnalogyOptions PredictOptions QueryOptions",
    "core.options.run": "ClusterOptions GloveRunOptions RunOptions ThreadOptions TrainRunOptions",
    "core.options.text": "TextOptions",
    "core.options.training": "CheckpointOptions GloveOptions InitOptions SgnsOptions SvdOptions",
    "core.options.vector_files": "ReadOptions WriteOptions",
    "core.subwords": "Subwords",
    "core.vectors": "Answer Contexts",
    "core.vocabulary": "Vocabulary",
    "count.phrases": "Phrase",
    "documents.classifier": "Classifier Validation",
    "documents.index": "Index",
    "documents.labelling": "Flip SwapCheck",
    "documents.nearest": "DocumentSearcher Hit",
    "fairness.axis": "Direction",
    "fairness.findings": "BiasReport Change Controls Group Leaning OutsideEvidence ProbeResults WeatResult",
    "fairness.outside": "Prediction",
    "fairness.weat": "WeatScore",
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
