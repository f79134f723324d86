"""Encode text as input for a neural network."""

import numbers
import os
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.api.text import load_vocabulary
from wordvec_cli.api.vectors import Vectors, as_vectors, vector_inputs
from wordvec_cli.core.arrays import AnyArray, Floats, Int32s
from wordvec_cli.core.messages import OptionError, WordvecError, log, wrong_type
from wordvec_cli.core.options.base import with_second_names
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.options.documents import MAX_LENGTH, EncodeOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.documents.encoding import FIRST_WORD_ID, Embedding, Padder, id_lines, line_ids, one_hot
from wordvec_cli.formats.meta import open_with_meta
from wordvec_cli.formats.vectors.npy import write_npy
from wordvec_cli.formats.vocabulary import VocabularySource
from wordvec_cli.streams import PathLike, Scratch, check_output, choose_format, meta_path
from wordvec_cli.text.sources import Corpus, find_sources_for
from wordvec_cli.text.token_ids import read_ids


@dataclass(frozen=True)
class Encoded:
    """The counts from `encode_text`. `ids` is the number of different ids, which an embedding layer needs."""

    lines: int
    cut_lines: int
    tokens: int
    unknown_tokens: int
    ids: int


class EncodedArrays(NamedTuple):
    """A row of ids for each document, and a vector for each id if the words came from vectors."""

    ids: AnyArray
    matrix: Floats | None


def encode_text(
    corpus: Corpus,
    output: PathLike | None = None,
    *,
    length: int,
    vocab: VocabularySource | None = None,
    vectors: Vectors | PathLike | None = None,
    matrix: PathLike | None = None,
    options: EncodeOptions = EncodeOptions(),
    text: TextOptions = TextOptions(),
    read: ReadOptions = ReadOptions(),
    run: RunOptions = RunOptions(),
) -> Any:
    """Write each line as `length` ids: 0 for padding, 1 for an unknown word, and words from 2 on.

    The words are those of `vocab` or of `vectors`, in order. `matrix` names a `.npy` for each id's vector.
    It returns the counts, as `Encoded`. With no `output` it returns `EncodedArrays`, with a row for each row.
    """
    _check_request(length, vocab is not None, vectors is not None, output, matrix, options)
    length = int(length)
    if output is not None:
        default = "text" if options.form == "ids" else "npy"
        as_array = choose_format(output, options.format, {".npy": "npy"}, default) == "npy"
        check_output(output, binary=as_array)
    sources = find_sources_for(
        corpus, text, {"-o": output, "--matrix": matrix}, vocab, *vector_inputs(vectors)
    )

    embedding = None
    if vocab is not None:
        vocabulary, text = load_vocabulary(vocab, text)
        words = vocabulary.words[: options.top]
    elif vectors is not None:
        try:
            loaded = as_vectors(vectors, read, options.top)
        except WordvecError as error:  # Here the plain flags belong to the corpus.
            raise WordvecError(with_second_names(error.args[0], ("encoding", "errors"))) from None
        words, beside = loaded.words[: options.top], meta_path(loaded.name)
        text = text.inherit(loaded.meta.get("tokenizer"), beside if os.path.isfile(beside) else loaded.name)
        embedding = Embedding(loaded.matrix[: options.top], options.unknown_vector)
    classes, padder = FIRST_WORD_ID + len(words), Padder(length, options)
    rows = padder.rows(line_ids(sources, words, text, run, options.per_row or output is None))
    if output is None:
        ids = np.concatenate(list(rows))
        _report(padder, classes)
        items = _in_form(ids.ravel(), options.form, classes, embedding)
        table = None if embedding is None else embedding(np.arange(classes, dtype=np.int32))
        return EncodedArrays(items.reshape(*ids.shape, *items.shape[1:]), table)

    # Neither output replaces an old file until both are written.
    with ExitStack() as outputs:
        stream, meta = outputs.enter_context(open_with_meta(output, "encoded text", binary=as_array))
        if as_array:
            with Scratch(run.temp_dir) as store:  # The header needs the number of lines first.
                for some in rows:
                    store.write(some)
                write_npy(
                    stream,
                    output,
                    (padder.lines, length),
                    lambda start, stop: _in_form(
                        read_ids(store, start, stop - start), options.form, classes, embedding
                    ),
                )
        else:
            stream.writelines(id_lines(rows, classes))
        stream.flush()
        meta.update(vars(options), format="npy" if as_array else "text", tokenizer=text.settings())
        meta.update(lines=padder.lines, length=length, ids=classes)
        if matrix is not None and embedding is not None:
            stream, meta = outputs.enter_context(open_with_meta(matrix, "embedding matrix", binary=True))
            write_npy(stream, matrix, (classes,), lambda *span: embedding(np.arange(*span, dtype=np.int32)))
            meta.update(ids=classes, dim=embedding.dim, unknown_vector=options.unknown_vector)
    return _report(padder, classes)


def _check_request(
    length: int,
    vocab: bool,
    vectors: bool,
    output: PathLike | None,
    matrix: PathLike | None,
    options: EncodeOptions,
) -> None:
    if not isinstance(length, numbers.Integral) or isinstance(length, bool):
        raise wrong_type("--length", "a whole number", length)
    if not 1 <= length <= MAX_LENGTH:
        raise OptionError(f"--length must be from 1 to {MAX_LENGTH:,}, not {length}")
    if vocab == vectors:
        raise OptionError("give either --vocab FILE or --vectors FILE, to say which word has which id")
    if vocab and (matrix is not None or options.form == "vectors"):
        raise OptionError("--matrix and --as vectors need --vectors FILE in place of --vocab")
    if output is None and (matrix is not None or options.format):
        raise OptionError("--matrix and --format need an output; without one, the arrays are returned")
    if matrix is not None:
        check_output(matrix, binary=True)


def _in_form(ids: Int32s, form: str, classes: int, embedding: Embedding | None) -> AnyArray:
    if form == "vectors" and embedding is not None:
        return embedding(ids)
    return one_hot(ids, classes) if form == "one-hot" else ids


def _report(padder: Padder, classes: int) -> Encoded:
    unknown = padder.unknown_tokens / padder.tokens
    log.info(
        f"encoded {padder.lines:,} lines, of which {padder.cut_lines:,} were cut; "
        f"{unknown:.1%} of {padder.tokens:,} tokens are unknown; ids run from 0 to {classes - 1:,}"
    )
    return Encoded(padder.lines, padder.cut_lines, padder.tokens, padder.unknown_tokens, classes)
