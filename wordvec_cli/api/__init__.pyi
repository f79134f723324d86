# For editors and type checkers. Do not edit it; run: python -m tests.api.stub

from collections.abc import Iterable
from collections.abc import Iterator
from collections.abc import Mapping
from collections.abc import Sequence
from contextlib import contextmanager
from typing import Any
from typing import Literal
from wordvec_cli.analysis.evaluation import AnalogyScore as AnalogyScore
from wordvec_cli.analysis.evaluation import Evaluation as Evaluation
from wordvec_cli.analysis.evaluation import HitRate as HitRate
from wordvec_cli.analysis.evaluation import Score as Score
from wordvec_cli.analysis.evaluation import SimilarityScore as SimilarityScore
from wordvec_cli.analysis.search import Predictor as Predictor
from wordvec_cli.analysis.search import Searcher as Searcher
from wordvec_cli.api.bias import Debiased as Debiased
from wordvec_cli.api.documents import Classification as Classification
from wordvec_cli.api.documents import LabelledRow as LabelledRow
from wordvec_cli.api.encode import Encoded as Encoded
from wordvec_cli.api.encode import EncodedArrays as EncodedArrays
from wordvec_cli.api.queries import Among
from wordvec_cli.api.transforming import Alignment as Alignment
from wordvec_cli.api.vectorizer import DocumentVectorizer as DocumentVectorizer
from wordvec_cli.api.vectors import Vectors as Vectors
from wordvec_cli.compare.comparison import Comparison as Comparison
from wordvec_cli.compare.comparison import WordChange as WordChange
from wordvec_cli.compare.comparison import WordFrequency as WordFrequency
from wordvec_cli.compare.comparison import WordHistory as WordHistory
from wordvec_cli.compare.quotes import Quote as Quote
from wordvec_cli.core.console import show_progress as show_progress
from wordvec_cli.core.messages import OptionError as OptionError
from wordvec_cli.core.messages import QueryError as QueryError
from wordvec_cli.core.messages import UnknownWordError as UnknownWordError
from wordvec_cli.core.messages import WordvecError as WordvecError
from wordvec_cli.core.options.base import ThreadOptions as ThreadOptions
from wordvec_cli.core.options.compare import CompareOptions as CompareOptions
from wordvec_cli.core.options.corpus import ClusterOptions as ClusterOptions
from wordvec_cli.core.options.corpus import CooccurOptions as CooccurOptions
from wordvec_cli.core.options.corpus import PhraseOptions as PhraseOptions
from wordvec_cli.core.options.corpus import RunOptions as RunOptions
from wordvec_cli.core.options.corpus import TextOptions as TextOptions
from wordvec_cli.core.options.corpus import VocabOptions as VocabOptions
from wordvec_cli.core.options.documents import DocumentOptions as DocumentOptions
from wordvec_cli.core.options.documents import EncodeOptions as EncodeOptions
from wordvec_cli.core.options.documents import IndexOptions as IndexOptions
from wordvec_cli.core.options.documents import SearchOptions as SearchOptions
from wordvec_cli.core.options.fairness import BiasOptions as BiasOptions
from wordvec_cli.core.options.fairness import DebiasOptions as DebiasOptions
from wordvec_cli.core.options.fairness import ListOption
from wordvec_cli.core.options.queries import AnalogyOptions as AnalogyOptions
from wordvec_cli.core.options.queries import EvaluationOptions as EvaluationOptions
from wordvec_cli.core.options.queries import PlotOptions as PlotOptions
from wordvec_cli.core.options.queries import PredictOptions as PredictOptions
from wordvec_cli.core.options.queries import QueryOptions as QueryOptions
from wordvec_cli.core.options.training import CheckpointOptions as CheckpointOptions
from wordvec_cli.core.options.training import Export
from wordvec_cli.core.options.training import GloveOptions as GloveOptions
from wordvec_cli.core.options.training import GloveRunOptions as GloveRunOptions
from wordvec_cli.core.options.training import InitOptions as InitOptions
from wordvec_cli.core.options.training import SgnsOptions as SgnsOptions
from wordvec_cli.core.options.training import SvdOptions as SvdOptions
from wordvec_cli.core.options.training import TrainRunOptions as TrainRunOptions
from wordvec_cli.core.options.vector_files import ReadOptions as ReadOptions
from wordvec_cli.core.options.vector_files import WriteOptions as WriteOptions
from wordvec_cli.core.vectors import Answer as Answer
from wordvec_cli.core.vectors import Contexts as Contexts
from wordvec_cli.core.vectors import Point
from wordvec_cli.core.vectors import Subwords as Subwords
from wordvec_cli.core.vectors import Terms
from wordvec_cli.core.vocabulary import Vocabulary as Vocabulary
from wordvec_cli.count.phrases import Phrase as Phrase
from wordvec_cli.documents.classifier import Classifier as Classifier
from wordvec_cli.documents.classifier import Validation as Validation
from wordvec_cli.documents.embedding import DocumentSearcher as DocumentSearcher
from wordvec_cli.documents.embedding import Hit as Hit
from wordvec_cli.documents.index import Index as Index
from wordvec_cli.documents.labelling import Flip as Flip
from wordvec_cli.documents.labelling import SwapCheck as SwapCheck
from wordvec_cli.fairness.axis import Direction as Direction
from wordvec_cli.fairness.findings import BiasReport as BiasReport
from wordvec_cli.fairness.findings import Change as Change
from wordvec_cli.fairness.findings import Controls as Controls
from wordvec_cli.fairness.findings import Group as Group
from wordvec_cli.fairness.findings import Leaning as Leaning
from wordvec_cli.fairness.findings import OutsideEvidence as OutsideEvidence
from wordvec_cli.fairness.findings import ProbeResults as ProbeResults
from wordvec_cli.fairness.findings import WeatResult as WeatResult
from wordvec_cli.fairness.measures import Prediction as Prediction
from wordvec_cli.fairness.measures import WeatScore as WeatScore
from wordvec_cli.figures.time_line import TimeLine as TimeLine
from wordvec_cli.figures.word_map import WordMap as WordMap
from wordvec_cli.formats.lists import ListSource
from wordvec_cli.formats.vocabulary import VocabularySource
from wordvec_cli.streams import PathLike
from wordvec_cli.text.sources import Corpus
import os

__all__ = ['Alignment', 'AnalogyOptions', 'AnalogyScore', 'Answer', 'BiasOptions', 'BiasReport', 'Change',
    'CheckpointOptions', 'Classification', 'Classifier', 'ClusterOptions', 'CompareOptions', 'Comparison',
    'Contexts', 'Controls', 'CooccurOptions', 'DebiasOptions', 'Debiased', 'Direction', 'DocumentOptions',
    'DocumentSearcher', 'DocumentVectorizer', 'EncodeOptions', 'Encoded', 'EncodedArrays', 'Evaluation',
    'EvaluationOptions', 'Flip', 'GloveOptions', 'GloveRunOptions', 'Group', 'Hit', 'HitRate', 'Index',
    'IndexOptions', 'InitOptions', 'LabelledRow', 'Leaning', 'OptionError', 'OutsideEvidence', 'Phrase',
    'PhraseOptions', 'PlotOptions', 'PredictOptions', 'Prediction', 'Predictor', 'ProbeResults', 'QueryError',
    'QueryOptions', 'Quote', 'ReadOptions', 'RunOptions', 'Score', 'SearchOptions', 'Searcher', 'SgnsOptions',
    'SimilarityScore', 'Subwords', 'SvdOptions', 'SwapCheck', 'TextOptions', 'ThreadOptions', 'TimeLine',
    'TrainRunOptions', 'UnknownWordError', 'Validation', 'Vectors', 'VocabOptions', 'Vocabulary',
    'WeatResult', 'WeatScore', 'WordChange', 'WordFrequency', 'WordHistory', 'WordMap', 'WordvecError',
    'WriteOptions', 'align_vectors', 'analogy', 'build_index', 'classify', 'compare_corpora',
    'convert_vectors', 'count_cooccurrences', 'count_words', 'debias', 'describe_file', 'document_searcher',
    'embed_documents', 'encode_text', 'evaluate', 'evaluate_each', 'join_phrases', 'load_vectors',
    'load_vocabulary', 'measure_bias', 'neighbors', 'plot_words', 'predict', 'predictor', 'save_vectors',
    'search_documents', 'searcher', 'show_progress', 'shrink_vectors', 'similarity', 'tokenize',
    'train_glove', 'train_sgns', 'train_svd', 'write_document_vectors']

def align_vectors(source: Vectors | PathLike, target: Vectors | PathLike, output: PathLike | None=None, *,
        pairs: ListSource | None=None, read: ReadOptions | None=None, write: WriteOptions | None=None,
        run: ThreadOptions | None=None, encoding: str='utf-8', errors: Literal['strict', 'replace',
        'ignore']='strict', spaced_words: bool=False, format: str | None=None, digits: int=6,
        dtype: Literal['float32', 'float16', 'int8']='float32', threads: int | None=None) -> Alignment:
    """Rotate `source` onto `target`, on their shared words or on `pairs` of a source and a target word.

    N-grams and context vectors are rotated too, unless `output` is of a format that cannot hold them.
    """

def analogy(vectors: Vectors | PathLike, a: str, b: str, c: str, *, options: QueryOptions | None=None,
        read: ReadOptions | None=None, keep_query_words: bool=False, threads: int | None=None, count: int=10,
        top: int | None=None, method: Literal['add', 'mul']='add', encoding: str='utf-8',
        errors: Literal['strict', 'replace', 'ignore']='strict', spaced_words: bool=False) -> list[Answer]:
    """A is to B as C is to what? Gives `(word, score)` tuples, best first."""

def build_index(corpus: Corpus, output: PathLike, *, vectors: Vectors | PathLike | None=None,
        options: IndexOptions | None=None, text: TextOptions | None=None, run: RunOptions | None=None,
        id: str | None=None, per_file: bool | None=None, show: str | Sequence[str] | None=None,
        language: str | None=None, field: str | Sequence[str] | None=None,
        where: str | Sequence[str] | None=None, group_by: str | None=None, no_quoting: bool=False,
        input_format: Literal['text', 'csv', 'tsv', 'jsonl', 'parquet'] | None=None,
        tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None, delimiter: str | None=None,
        lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None) -> int:
    """Write a search index of raw documents, for `Index(path)` to open. Returns the number of documents.

    Word vectors are trained on the corpus, unless `vectors` has some.
    """

def classify(corpus: Corpus, output: PathLike | None=None, *, label: str | None=None,
        vectors: Vectors | PathLike | None=None, model: Classifier | PathLike | None=None,
        save: PathLike | None=None, check: ListSource | None=None, format: str | None=None,
        options: DocumentOptions | None=None, text: TextOptions | None=None, run: RunOptions | None=None,
        id: str | None=None, per_file: bool | None=None, field: str | Sequence[str] | None=None,
        where: str | Sequence[str] | None=None, group_by: str | None=None, no_quoting: bool=False,
        input_format: Literal['text', 'csv', 'tsv', 'jsonl', 'parquet'] | None=None,
        tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None, delimiter: str | None=None,
        lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None) -> Classification:
    """Learn from the rows that have the field `label`, and label the others. With `model`, label every row.

    `check` names pairs of words, or an axis such as "gender": they are exchanged, and the flips counted.
    """

def compare_corpora(corpus_a: Corpus | Mapping[str, Corpus], corpus_b: Corpus | None=None, *more: Corpus,
        words: ListSource | None=None, skip: ListSource | Iterable[ListSource] | None=None,
        output: PathLike | None=None, format: str | None=None, plot: PathLike | None=None,
        plot_word: str | None=None, options: CompareOptions | None=None, text: TextOptions | None=None,
        run: RunOptions | None=None, by: str | None=None, cut: str | Sequence[float] | None=None,
        frequency: bool=False, quotes: int=0, min_count: int=50, unit: Literal['document',
        'line'] | None=None, count: int=5, seed: int=1, field: str | Sequence[str] | None=None,
        where: str | Sequence[str] | None=None, group_by: str | None=None, no_quoting: bool=False,
        input_format: Literal['text', 'csv', 'tsv', 'jsonl', 'parquet'] | None=None,
        tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None, delimiter: str | None=None,
        lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None) -> Comparison:
    """Test each word that is common enough, or only `words`, for a change in its use between eras.

    Give the eras' corpora in order, or a dict of them by name, or one table and the option `by`.
    `skip` is a class of words such as "numbers", a file or list of words, or a list of those.
    `output` names a file for the table or, as `format` or its suffix says, for a page of HTML.
    `plot` names a file for a picture of `plot_word`, by default the most changed.
    """

def convert_vectors(source: Vectors | PathLike, output: PathLike, reading: ReadOptions | None=None,
        writing: WriteOptions | None=None, *, top: int | None=None, dim: int | None=None,
        words: ListSource | Vocabulary | None=None, part: Literal['inputs', 'contexts'] | None=None,
        threads: int | None=None, encoding: str='utf-8', errors: Literal['strict', 'replace',
        'ignore']='strict', spaced_words: bool=False, format: str | None=None, digits: int=6,
        dtype: Literal['float32', 'float16', 'int8']='float32') -> None:
    """Write the vectors of one file, or its first `top` rows, to another. The two may be the same file.

    `dim` and `words` are those of `shrink_vectors`. `part` writes the kept input or context vectors alone.
    """

def count_cooccurrences(corpus: Corpus, vocabulary_path: VocabularySource, output: PathLike, *,
        options: CooccurOptions | None=None, text: TextOptions | None=None, run: ClusterOptions | None=None,
        window: int=10, context: Literal['symmetric', 'left']='symmetric', weighting: Literal['distance',
        'flat']='distance', memory: str='2G', format: Literal['binary', 'tsv', 'csv'] | None=None,
        field: str | Sequence[str] | None=None, where: str | Sequence[str] | None=None,
        group_by: str | None=None, no_quoting: bool=False, input_format: Literal['text', 'csv', 'tsv',
        'jsonl', 'parquet'] | None=None, tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None,
        delimiter: str | None=None, lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None, scheduler: str | None=None) -> int:
    """Write how often the vocabulary's words occur near each other, and return the number of cells."""

def count_words(corpus: Corpus, output: PathLike | None=None, *, options: VocabOptions | None=None,
        text: TextOptions | None=None, run: ClusterOptions | None=None, format: Literal['text',
        'csv'] | None=None, min_count: int=5, max_vocab: int | None=None,
        field: str | Sequence[str] | None=None, where: str | Sequence[str] | None=None,
        group_by: str | None=None, no_quoting: bool=False, input_format: Literal['text', 'csv', 'tsv',
        'jsonl', 'parquet'] | None=None, tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None,
        delimiter: str | None=None, lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None, scheduler: str | None=None) -> Vocabulary:
    """Build a corpus's vocabulary, the most frequent word first, and write it to `output` if given."""

def debias(vectors: Vectors | PathLike, output: PathLike | None=None, *, options: DebiasOptions | None=None,
        read: ReadOptions | None=None, write: WriteOptions | None=None, axis: str | Sequence[str] | None=None,
        pairs: ListOption=None, groups: ListOption=None, keep: ListOption=None, words: ListOption=None,
        direction: Literal['pca', 'mean']='pca', top: int=50000, seed: int=1, method: Literal['hard', 'soft',
        'inlp', 'leace', 'transport']='hard', equalize: ListOption=None, components: int | None=None,
        keep_norms: bool=False, penalty: float=0.2, rounds: int=35, shrinkage: float=0.5,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        spaced_words: bool=False, format: str | None=None, digits: int=6, dtype: Literal['float32', 'float16',
        'int8']='float32') -> Debiased:
    """Remove a bias, by default gender bias, and write the result to `output` if that is given.

    The words keep their order, and `vectors` is not changed. The new vectors are the result's `.vectors`.
    Several axes, as in `axis=["gender", "race"]`, are removed together.
    """

def describe_file(path: PathLike, options: ReadOptions | None=None, *, encoding: str='utf-8',
        errors: Literal['strict', 'replace', 'ignore']='strict', spaced_words: bool=False) -> dict[str, Any]:
    """Read and check vectors, a vocabulary, co-occurrences, a checkpoint, an index, a classifier or metadata.

    The result can be written as JSON. It has "kind", figures that depend on the kind, and under "meta"
    whatever was recorded about how the file was made.
    """

@contextmanager
def document_searcher(vectors: Vectors | PathLike, corpus: Corpus, *,
        embedded: Vectors | PathLike | None=None, options: DocumentOptions | None=None,
        text: TextOptions | None=None, run: RunOptions | None=None, id: str | None=None,
        per_file: bool | None=None, field: str | Sequence[str] | None=None,
        where: str | Sequence[str] | None=None, group_by: str | None=None, no_quoting: bool=False,
        input_format: Literal['text', 'csv', 'tsv', 'jsonl', 'parquet'] | None=None,
        tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None, delimiter: str | None=None,
        lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None) -> Iterator[DocumentSearcher]:
    """Open a corpus for many queries, in a `with` block, which keeps its text in a temporary file.

    `embedded` are the corpus's document vectors, if they have been made before from these `vectors`.
    """

def embed_documents(vectors: Vectors | PathLike, corpus: Corpus, *, options: DocumentOptions | None=None,
        text: TextOptions | None=None, run: RunOptions | None=None, id: str | None=None,
        per_file: bool | None=None, field: str | Sequence[str] | None=None,
        where: str | Sequence[str] | None=None, group_by: str | None=None, no_quoting: bool=False,
        input_format: Literal['text', 'csv', 'tsv', 'jsonl', 'parquet'] | None=None,
        tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None, delimiter: str | None=None,
        lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None) -> Vectors:
    """A vector for each line, row of a table or list of tokens, in order. The `words` are numbers or ids."""

def encode_text(corpus: Corpus, output: PathLike | None=None, *, length: int,
        vocab: VocabularySource | None=None, vectors: Vectors | PathLike | None=None,
        matrix: PathLike | None=None, options: EncodeOptions | None=None, text: TextOptions | None=None,
        read: ReadOptions | None=None, run: RunOptions | None=None, per_row: bool=False, pad: Literal['post',
        'pre']='post', truncate: Literal['post', 'pre']='post', form: Literal['ids', 'one-hot',
        'vectors']='ids', format: Literal['text', 'npy'] | None=None, top: int | None=None,
        unknown_vector: Literal['mean', 'zero']='mean', field: str | Sequence[str] | None=None,
        where: str | Sequence[str] | None=None, group_by: str | None=None, no_quoting: bool=False,
        input_format: Literal['text', 'csv', 'tsv', 'jsonl', 'parquet'] | None=None,
        tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None, delimiter: str | None=None,
        lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        vectors_encoding: str='utf-8', vectors_errors: Literal['strict', 'replace', 'ignore']='strict',
        spaced_words: bool=False, threads: int | None=None, temp_dir: str | None=None) -> Any:
    """Write each line as `length` ids: 0 for padding, 1 for an unknown word, and words from 2 on.

    The words are those of `vocab` or of `vectors`, in order. `matrix` names a `.npy` for each id's vector.
    It returns the counts, as `Encoded`. With no `output` it returns `EncodedArrays`, with a row for each row.
    """

def evaluate(vectors: Vectors | PathLike, *, analogies: ListSource=(), similarity: ListSource=(),
        held_out: Corpus | None=None, options: EvaluationOptions | None=None, text: TextOptions | None=None,
        read: ReadOptions | None=None, run: RunOptions | None=None, keep_query_words: bool=False,
        method: Literal['add', 'mul']='add', top: int=30000, case: Literal['fold', 'exact']='fold',
        unknown: Literal['skip', 'wrong']='skip', field: str | Sequence[str] | None=None,
        where: str | Sequence[str] | None=None, group_by: str | None=None, no_quoting: bool=False,
        input_format: Literal['text', 'csv', 'tsv', 'jsonl', 'parquet'] | None=None,
        tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None, delimiter: str | None=None,
        lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        vectors_encoding: str='utf-8', vectors_errors: Literal['strict', 'replace', 'ignore']='strict',
        spaced_words: bool=False, threads: int | None=None, temp_dir: str | None=None) -> Evaluation:
    """Score vectors on the sets given, or on all the built-in ones if none is.

    A set is a file or a built-in name: `google` for analogies; `wordsim353`, `men` or `jwsd` for similarity.
    Results are under those names, as in `evaluate("v.txt").analogies["google"].accuracy`.
    A set may be a value too: `(a, b, c, d)` rows, found under "questions", or `(a, b, score)` under "pairs".
    `held_out` is a corpus that training did not see, for `.held_out["all"].hit_rate`.
    """

def evaluate_each(sources: Sequence[Vectors | PathLike], *, analogies: ListSource=(),
        similarity: ListSource=(), held_out: Corpus | None=None, options: EvaluationOptions | None=None,
        text: TextOptions | None=None, read: ReadOptions | None=None, run: RunOptions | None=None,
        keep_query_words: bool=False, method: Literal['add', 'mul']='add', top: int=30000,
        case: Literal['fold', 'exact']='fold', unknown: Literal['skip', 'wrong']='skip',
        field: str | Sequence[str] | None=None, where: str | Sequence[str] | None=None,
        group_by: str | None=None, no_quoting: bool=False, input_format: Literal['text', 'csv', 'tsv',
        'jsonl', 'parquet'] | None=None, tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None,
        delimiter: str | None=None, lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        vectors_encoding: str='utf-8', vectors_errors: Literal['strict', 'replace', 'ignore']='strict',
        spaced_words: bool=False, threads: int | None=None, temp_dir: str | None=None) -> list[Evaluation]:
    """`evaluate` for several files, with the sets read once and one file in memory at a time."""

def join_phrases(corpus: Corpus, output: PathLike, *, listing: PathLike | None=None,
        options: PhraseOptions | None=None, text: TextOptions | None=None, run: RunOptions | None=None,
        format: Literal['tsv', 'csv'] | None=None, score: Literal['word2phrase', 'npmi']='word2phrase',
        threshold: float | None=None, min_count: int=5, passes: int=1, delimiter: str='_',
        field: str | Sequence[str] | None=None, where: str | Sequence[str] | None=None,
        group_by: str | None=None, no_quoting: bool=False, input_format: Literal['text', 'csv', 'tsv',
        'jsonl', 'parquet'] | None=None, tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None,
        token_delimiter: str | None=None, lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None) -> list[Phrase]:
    """Write the tokenised corpus with its collocations joined, and return those, best first in each pass.

    `listing` names a file for them, as lines of phrase, count and score, in `format`.
    """

def load_vectors(path: PathLike, options: ReadOptions | None=None, *, top: int | None=None,
        threads: int | None=None, encoding: str='utf-8', errors: Literal['strict', 'replace',
        'ignore']='strict', spaced_words: bool=False) -> Vectors:
    """Read vectors from a file, a pipe or `-`, compressed or not. The content decides the format.

    `top` reads only that many rows from the start, which are the most frequent words in most files.
    """

def load_vocabulary(path: VocabularySource, text: TextOptions | None=None, *,
        field: str | Sequence[str] | None=None, where: str | Sequence[str] | None=None,
        group_by: str | None=None, no_quoting: bool=False, input_format: Literal['text', 'csv', 'tsv',
        'jsonl', 'parquet'] | None=None, tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None,
        delimiter: str | None=None, lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict') -> tuple[Vocabulary,
        TextOptions]:
    """Read a vocabulary, and complete `text` with the tokeniser that it records.

    In place of a file, it takes a `Vocabulary`, `{word: count}`, pairs of word and count, or words alone.
    """

def measure_bias(vectors: Vectors | PathLike, after: Vectors | PathLike | None=None, *,
        output: PathLike | None=None, format: Literal['tsv', 'csv', 'json', 'html'] | None=None,
        weat: PathLike | Iterable[Any]=(), plot: PathLike | bool | None=None,
        options: BiasOptions | None=None, read: ReadOptions | None=None,
        axis: str | Sequence[str] | None=None, pairs: ListOption=None, groups: ListOption=None,
        keep: ListOption=None, words: ListOption=None, direction: Literal['pca', 'mean']='pca',
        top: int=50000, seed: int=1, scores: ListOption=None, show: int=10, encoding: str='utf-8',
        errors: Literal['strict', 'replace', 'ignore']='strict', spaced_words: bool=False) -> BiasReport:
    """Measure a bias, by default gender bias, and compare with the debiased vectors `after`.

    The direction and the labels always come from `vectors`. `weat` adds tests: built-in names, files, or
    mappings of four sets. `plot` is a PNG or SVG file to draw, or True to draw only the result's `.figure`.
    `output` gets the report, in the `format` that its suffix names. In a notebook the result shows as a page.
    """

def neighbors(vectors: Vectors | PathLike, words: Terms, *, minus: Terms=(), among: Among | None=None,
        other: Vectors | PathLike | None=None, options: QueryOptions | None=None,
        read: ReadOptions | None=None, keep_query_words: bool=False, threads: int | None=None, count: int=10,
        top: int | None=None, encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        spaced_words: bool=False) -> list[Answer]:
    """List the words nearest to a word, a vector or a sum of them, as `(word, cosine)` tuples, best first.

    `among` limits the answers to a list of words, or a file of them. `other` takes the answers from other
    vectors, aligned with these, and so does `among` if it is given vectors.
    """

def plot_words(vectors: Vectors | PathLike, words: str | ListSource=(), output: PathLike | None=None, *,
        pairs: ListSource=(), options: PlotOptions | None=None, read: ReadOptions | None=None, count: int=8,
        projection: Literal['pca', 'tsne']='pca', title: str | None=None, format: Literal['png',
        'svg'] | None=None, encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        spaced_words: bool=False) -> WordMap:
    """Draw `words` with their neighbours, and an arrow for each of `pairs`; save it if there is an `output`.

    A string is a word, and a `Path` a file of words. The result has the `figure`, and each word's point.
    """

def predict(vectors: Vectors | PathLike, words: str | Iterable[str], *, among: Among | None=None,
        options: PredictOptions | None=None, read: ReadOptions | None=None, keep_query_words: bool=False,
        threads: int | None=None, count: int=10, top: int | None=None, popularity: float=1.0,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        spaced_words: bool=False) -> list[Answer]:
    """List the words most likely to occur with `words`, as `(word, probability)` tuples, best first.

    The vectors must have been trained with `keep_contexts`. `among` limits the answers to a list of words.
    """

def predictor(vectors: Vectors | PathLike, *, among: Among | None=None, options: PredictOptions | None=None,
        read: ReadOptions | None=None, keep_query_words: bool=False, threads: int | None=None, count: int=10,
        top: int | None=None, popularity: float=1.0, encoding: str='utf-8', errors: Literal['strict',
        'replace', 'ignore']='strict', spaced_words: bool=False) -> Predictor:
    """Prepare for many predictions, with `.predict(words)` or `.predict_each(queries)`."""

def save_vectors(vectors: Vectors, path: PathLike, options: WriteOptions | None=None, *,
        threads: int | None=None, format: str | None=None, digits: int=6, dtype: Literal['float32', 'float16',
        'int8']='float32') -> None:
    """Write vectors whole or not at all. The suffix picks the format and the compression.

    Only `.safetensors` keeps counts and n-grams. The other formats keep `vectors.meta` in `PATH.meta.json`.
    """

def search_documents(vectors: Vectors | PathLike, corpus: Corpus, query: str, *,
        embedded: Vectors | PathLike | None=None, options: SearchOptions | None=None,
        text: TextOptions | None=None, run: RunOptions | None=None, id: str | None=None,
        per_file: bool | None=None, count: int=10, field: str | Sequence[str] | None=None,
        where: str | Sequence[str] | None=None, group_by: str | None=None, no_quoting: bool=False,
        input_format: Literal['text', 'csv', 'tsv', 'jsonl', 'parquet'] | None=None,
        tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None, delimiter: str | None=None,
        lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None) -> list[Hit]:
    """The lines or rows nearest to `query`, as `(id, score, text)` tuples, best first."""

def searcher(vectors: Vectors | PathLike, *, among: Among | None=None, other: Vectors | PathLike | None=None,
        options: QueryOptions | None=None, read: ReadOptions | None=None, keep_query_words: bool=False,
        threads: int | None=None, count: int=10, top: int | None=None, encoding: str='utf-8',
        errors: Literal['strict', 'replace', 'ignore']='strict', spaced_words: bool=False) -> Searcher:
    """Prepare for many queries. `among` and `other` are as in `neighbors`."""

def shrink_vectors(vectors: Vectors | PathLike, *, dim: int | None=None,
        words: ListSource | Vocabulary | None=None, read: ReadOptions | None=None, encoding: str='utf-8',
        errors: Literal['strict', 'replace', 'ignore']='strict', spaced_words: bool=False) -> Vectors:
    """Keep only `words`, in the vectors' order, and then only the `dim` principal components of those.

    `words` is a list or a vocabulary, as a file or as a value. N-grams are kept, and projected too.
    Context vectors are kept, unless `dim` is lowered.
    """

def similarity(vectors: Vectors | PathLike, a: Point, b: Point, *, read: ReadOptions | None=None,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        spaced_words: bool=False) -> float:
    """Return the cosine of two words or vectors."""

def tokenize(corpus: Corpus, output: PathLike, *, text: TextOptions | None=None, run: RunOptions | None=None,
        field: str | Sequence[str] | None=None, where: str | Sequence[str] | None=None,
        group_by: str | None=None, no_quoting: bool=False, input_format: Literal['text', 'csv', 'tsv',
        'jsonl', 'parquet'] | None=None, tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None,
        delimiter: str | None=None, lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        threads: int | None=None, temp_dir: str | None=None) -> None:
    """Write the tokens that the trainers would see, with a line for each line of the corpus."""

def train_glove(cooccurrences: PathLike, vocab: VocabularySource, options: GloveOptions | None=None, *,
        checkpoints: CheckpointOptions | None=None, run: GloveRunOptions | None=None,
        init: Vectors | PathLike | None=None, moving: InitOptions | None=None, dim: int=100, seed: int=1,
        epochs: int=15, x_max: float=10.0, alpha: float=0.75, lr: float=0.05, export: Export='sum',
        center: bool=False, checkpoint: str | None=None, checkpoint_every: float=600, resume: bool=False,
        threads: int | None=None, temp_dir: str | None=None, scheduler: str | None=None,
        device: Literal['cpu', 'cuda']='cpu', memory: str='2G', freeze: bool=False,
        drift: float=0.5) -> Vectors:
    """Train GloVe vectors on a file of co-occurrences and the vocabulary that it was counted with.

    `init` has vectors to start from, and `moving` says how far they may move.
    """

def train_sgns(corpus: Corpus, options: SgnsOptions | None=None, *, vocab: VocabularySource | None=None,
        limits: VocabOptions | None=None, text: TextOptions | None=None,
        checkpoints: CheckpointOptions | None=None, run: TrainRunOptions | None=None, keep_ngrams: bool=True,
        init: Vectors | PathLike | None=None, moving: InitOptions | None=None, dim: int=100, seed: int=1,
        preset: Literal['best', 'items'] | None=None, window: int=5, fixed_window: bool=False,
        negative: int=5, noise_exponent: float=0.75, sample: float=0.001, epochs: int=5, lr: float=0.05,
        model: Literal['skipgram', 'cbow']='skipgram', loss: Literal['negative', 'hierarchical',
        'softmax']='negative', subwords: str | None=None, buckets: int=2000000, export: Export | None=None,
        context_share: float | None=None, center: bool=True, keep_contexts: bool | None=None,
        round_pairs: int | None=None, min_count: int=5, max_vocab: int | None=None,
        field: str | Sequence[str] | None=None, where: str | Sequence[str] | None=None,
        group_by: str | None=None, no_quoting: bool=False, input_format: Literal['text', 'csv', 'tsv',
        'jsonl', 'parquet'] | None=None, tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None,
        delimiter: str | None=None, lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        checkpoint: str | None=None, checkpoint_every: float=600, resume: bool=False,
        threads: int | None=None, temp_dir: str | None=None, scheduler: str | None=None,
        device: Literal['cpu', 'cuda']='cpu', freeze: bool=False, drift: float=0.5) -> Vectors:
    """Train skip-gram or CBOW vectors on files, folders, `-`, an open file or lists of tokens.

    Without `vocab` the words are counted from the corpus. With it, only the `limits` that are set apply.
    With subwords, `keep_ngrams` puts the n-grams' table in the result, so that it answers for unseen words.
    `init` has vectors to start from, and `moving` says how far they may move.
    """

def train_svd(cooccurrences: PathLike, vocab: VocabularySource, options: SvdOptions | None=None, *,
        run: ThreadOptions | None=None, dim: int=100, seed: int=1, smoothing: float=0.75, shift: float=1.0,
        exponent: float=0.5, iterations: int=4, threads: int | None=None) -> Vectors:
    """Factorise the positive PMI of a file of co-occurrences, into vectors of length 1."""

def write_document_vectors(vectors: Vectors | PathLike, corpus: Corpus, output: PathLike, *,
        options: DocumentOptions | None=None, text: TextOptions | None=None, write: WriteOptions | None=None,
        run: RunOptions | None=None, id: str | None=None, per_file: bool | None=None,
        field: str | Sequence[str] | None=None, where: str | Sequence[str] | None=None,
        group_by: str | None=None, no_quoting: bool=False, input_format: Literal['text', 'csv', 'tsv',
        'jsonl', 'parquet'] | None=None, tokenizer: Literal['whitespace', 'words', 'ja', 'zh'] | None=None,
        delimiter: str | None=None, lowercase: bool | None=None, normalize: Literal['nfkc'] | None=None,
        dictionary_forms: bool | None=None, user_dict: str | os.PathLike[str] | Iterable[str] | None=None,
        swap: str | os.PathLike[str] | Iterable[Sequence[str]] | None=None, swap_seed: int=1,
        encoding: str='utf-8', errors: Literal['strict', 'replace', 'ignore']='strict',
        format: str | None=None, digits: int=6, dtype: Literal['float32', 'float16', 'int8']='float32',
        threads: int | None=None, temp_dir: str | None=None) -> int:
    """Write what `embed_documents` would give, without holding it. Returns the number of documents."""
