"""Encode text as input for a neural network."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.api.text import load_vocabulary
from wordvec_cli.api.vectors import Vectors, as_vectors, vector_inputs
from wordvec_cli.core.arrays import AnyArray, Floats
from wordvec_cli.core.messages import OptionError, WordvecError, log
from wordvec_cli.core.options.base import Spec, with_second_names
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.options.documents import MAX_LENGTH, EncodeOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.documents.encoding import Encoder, Padder, id_lines, line_ids
from wordvec_cli.formats.meta import open_with_meta
from wordvec_cli.formats.vectors.npy import write_npy
from wordvec_cli.formats.vocabulary import VocabularySource
from wordvec_cli.streams import PathLike, Scratch, check_output, choose_format, meta_path
from wordvec_cli.streams.temporary import StoredArray
from wordvec_cli.text.sources import Corpus, find_sources_for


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
    length = Spec("length", None, "", int, minimum=1, maximum=MAX_LENGTH).checked(length)
    if (vocab is None) == (vectors is None):
        raise OptionError("give either --vocab FILE or --vectors FILE, to say which word has which id")
    if vectors is None and (matrix is not None or options.form == "vectors"):
        raise OptionError("--matrix and --as vectors need --vectors FILE in place of --vocab")
    if output is None and (matrix is not None or options.format):
        raise OptionError("--matrix and --format need an output; without one, the arrays are returned")
    if matrix is not None:
        check_output(matrix, binary=True)
    if output is not None:
        default = "text" if options.form == "ids" else "npy"
        as_array = choose_format(output, options.format, {".npy": "npy"}, default) == "npy"
        check_output(output, binary=as_array)
    named = {"-o": output, "--matrix": matrix}
    sources = find_sources_for(corpus, text, run, named, vocab, *vector_inputs(vectors))

    if vocab is not None:
        vocabulary, text = load_vocabulary(vocab, text)
        words, table = vocabulary.words[: options.top], None
    elif vectors is not None:
        try:
            loaded = as_vectors(vectors, read, options.top)
        except WordvecError as error:  # Here the plain flags belong to the corpus.
            raise WordvecError(with_second_names(error.args[0], ("encoding", "errors"))) from None
        words, beside = loaded.words[: options.top], meta_path(loaded.name)
        text = text.inherit(loaded.meta.get("tokenizer"), beside if os.path.isfile(beside) else loaded.name)
        table = loaded.matrix[: options.top]
    encode, padder = Encoder(len(words), table, options), Padder(length, options)
    rows = padder.rows(line_ids(sources.read_as(text), words, options.per_row or output is None))
    if output is None:
        items = encode(np.concatenate(list(rows)).ravel())
        _report(padder, encode.ids)
        every_row = None if table is None else encode.vectors(np.arange(encode.ids))
        return EncodedArrays(items.reshape(-1, length, *items.shape[1:]), every_row)

    # Neither output replaces an old file until both are written.
    with ExitStack() as outputs:
        stream, meta = outputs.enter_context(open_with_meta(output, "encoded text", binary=as_array))
        if as_array:
            with Scratch(run.temp_dir) as store:  # The header needs the number of lines first.
                for some in rows:
                    store.write(some)
                ids = StoredArray(store, np.dtype(np.int32))
                write_npy(stream, output, (padder.lines, length), lambda part: encode(ids[part]))
        else:
            stream.writelines(id_lines(rows, encode.ids))
        stream.flush()
        meta.update(vars(options), format="npy" if as_array else "text", tokenizer=text.settings())
        meta.update(lines=padder.lines, length=length, ids=encode.ids)
        if matrix is not None and table is not None:
            stream, meta = outputs.enter_context(open_with_meta(matrix, "embedding matrix", binary=True))
            write_npy(stream, matrix, (encode.ids,), lambda part: encode.vectors(np.r_[part]))
            meta.update(ids=encode.ids, dim=table.shape[1], unknown_vector=options.unknown_vector)
    return _report(padder, encode.ids)


def _report(padder: Padder, classes: int) -> Encoded:
    unknown = padder.unknown_tokens / padder.tokens
    log.info(
        f"encoded {padder.lines:,} lines, of which {padder.cut_lines:,} were cut; "
        f"{unknown:.1%} of {padder.tokens:,} tokens are unknown; ids run from 0 to {classes - 1:,}"
    )
    return Encoded(padder.lines, padder.cut_lines, padder.tokens, padder.unknown_tokens, classes)
