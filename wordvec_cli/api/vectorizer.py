"""Document vectors as a step of a scikit-learn pipeline."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from wordvec_cli.api.vectors import Vectors, as_vectors
from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.messages import OptionError
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.documents.embedding import Embedder
from wordvec_cli.documents.learning import prose_options, train_for_documents
from wordvec_cli.streams import PathLike
from wordvec_cli.text.scanning import scan_blocks
from wordvec_cli.text.sources import texts_as_corpus

_TRAINING = ("dim", "window", "epochs", "min_count", "subwords", "seed")


class DocumentVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts or token lists into the vectors that `embed_documents` gives.

    `fit` trains word vectors on the texts, unless `vectors` has some, and keeps them as `vectors_`.
    A setting left at None follows the texts: their size, their script, and the vectors' tokeniser.
    """

    def __init__(
        self,
        vectors: Vectors | PathLike | None = None,
        *,
        dim: int | None = None,
        window: int | None = None,
        epochs: int | None = None,
        min_count: int | None = None,
        subwords: str | None = None,
        seed: int | None = None,
        tokenizer: Literal["whitespace", "words", "ja", "zh"] | None = None,
        lowercase: bool | None = None,
        threads: int | None = None,
    ) -> None:
        self.vectors, self.dim, self.window, self.epochs = vectors, dim, window, epochs
        self.min_count, self.subwords, self.seed = min_count, subwords, seed
        self.tokenizer, self.lowercase, self.threads = tokenizer, lowercase, threads

    def fit(self, texts: Iterable[Any], y: object = None) -> Self:
        settings = {name: getattr(self, name) for name in _TRAINING if getattr(self, name) is not None}
        given = None if self.vectors is None else as_vectors(self.vectors)
        if given is not None and settings:
            raise OptionError(f"nothing is trained when vectors are given; leave out {', '.join(settings)}")
        text = TextOptions(tokenizer=self.tokenizer, lowercase=self.lowercase)
        sources = texts_as_corpus(texts).read_as(text, RunOptions(threads=self.threads))
        self._text = prose_options(text, given, next((block.data for block in sources.blocks()), b""))
        self.vectors_ = given or Vectors.of(train_for_documents(sources.read_as(self._text), **settings))
        self._n_features_out = self.vectors_.dim
        self.__dict__.pop("_embedder", None)
        return self

    def fit_transform(self, texts: Iterable[Any], y: object = None) -> Floats:
        texts = list(texts) if isinstance(texts, Iterator) else texts  # They are read twice.
        return self.fit(texts).transform(texts)

    def transform(self, texts: Iterable[Any]) -> Floats:
        """A row for each text. One with no known word is zeros."""
        check_is_fitted(self)
        blocks, embedder = texts_as_corpus(texts).read_as(self._text).blocks(), self._embedder
        summed = scan_blocks(blocks, self._text, thread_count(self.threads), embedder.sum_block)
        return np.concatenate([np.empty((0, embedder.dim), np.float32), *embedder.means(summed)])

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder(self.vectors_)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_embedder"}
