"""The commands that work with documents."""

import os
from functools import partial
from typing import Any

import click

from wordvec_cli import api
from wordvec_cli.cli.building import (
    corpus_options,
    flag,
    options,
    output_option,
    subcommand,
    table_options,
    vectors_options,
)
from wordvec_cli.cli.querying import Replies, WordsCommand
from wordvec_cli.core.messages import log
from wordvec_cli.core.options import documents
from wordvec_cli.core.options.base import flag_of
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.options.vector_files import WriteOptions


@subcommand(
    "wordvec index speeches/ -o speeches.index",
    "wordvec index articles.csv --field title --field body --id slug --show title -o articles.index",
)
@output_option
@flag("--vectors FILE", "Use these word vectors.  [default: train some on the corpus]")
@options("options", documents.IndexOptions)
@corpus_options(unused=("swap", "swap_seed"))
def index(**arguments: Any) -> None:
    """Build an index of documents for 'wordvec search'. It needs neither the corpus nor the vectors again.

    A document is a line of a file, a row of a table, or a file in a folder. The text is taken for raw prose:
    its words are put in lower case and stemmed, and Japanese and Chinese are segmented.
    """
    api.build_index(**arguments)


@subcommand(
    'wordvec search speeches.index "the price of bread" -n 3',
    "wordvec search speeches.index --like speeches/1862-Lincoln-1.txt",
    "wordvec search vectors.bin reviews.csv --field text --embedded reviews.npy < queries.txt",
    cls=WordsCommand,
)
@click.argument("file", metavar="(INDEX | VECTORS CORPUS)")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@flag("--like ID", "List an index's documents that are like this one.")
@options("ranking", documents.RankOptions)
@options("options", documents.SearchOptions)
@flag("--embedded FILE", "What 'wordvec embed' wrote for CORPUS, to spare that work.")
@table_options()
@options("text", TextOptions, unused=("swap", "swap_seed"))
@options("run", RunOptions)
def search(
    file: str, words: tuple[str, ...], like: str | None, ranking: documents.RankOptions, **direct: Any
) -> None:
    """List the documents that best match a query: the id, the score, any kept fields, and a passage.

    INDEX is what 'wordvec index' wrote. With VECTORS and CORPUS instead, lines or rows are ranked by their
    vectors alone, which finds less, and each is printed whole.

    With no QUERY, each line of standard input is one, and each answer starts with its query.
    """
    from wordvec_cli.formats.tensors import container_kind
    from wordvec_cli.streams import STANDARD, is_regular_file

    replies_to = partial(Replies, output=direct.pop("output"), format=direct.pop("format"))
    asked, text, embedded = direct["options"], direct["text"], direct["embedded"]
    is_pipe = file == STANDARD or (os.path.exists(file) and not is_regular_file(file))
    is_index = not is_pipe and container_kind(file) == "index"
    for word in filter(os.path.isfile, words if is_index else words[1:]):
        log.warning(f"{word}: taken for a word of the query; to search several files, use 'wordvec index'")
    if is_index:
        if like is not None and words:
            raise click.UsageError("give a QUERY or --like, not both")
        fixed = [*text.explicit, *sorted(asked.explicit.keys() - {"count"}), embedded and "embedded"]
        for name in filter(None, fixed):
            log.warning(f"{flag_of(name)} means nothing to the search of an index, and is ignored")
        replies, index = replies_to(words if like is None else [like], file), api.Index(file)
        find = index.search if like is None else index.like
        replies.about_documents(partial(find, count=asked.count, rank=ranking.rank), index.fields)
        return
    if not words or like is not None or ranking.explicit.get("rank", "vectors") != "vectors":
        needs = "--like and --rank need one" if words or like else "no CORPUS to search was given"
        raise click.UsageError(f"{file}: not an index, and {needs}; make one with 'wordvec index'")
    replies = replies_to(words[1:], file, embedded, words[0], *text.files)
    with api.document_searcher(file, words[0], **direct) as searcher:
        log.info("ranking by vectors alone; 'wordvec index' matches words too, and finds more")
        replies.about_documents(partial(searcher.search, count=asked.count), api.Hit._fields)


@subcommand(
    "wordvec classify tickets.csv --field text --label topic --id ticket --save topics.model",
    "wordvec classify new.txt --model topics.model --check gender",
)
@flag("--label FIELD", "The field of the labels.  [default: fastText's __label__]")
@flag("--vectors FILE", "Word vectors to use.  [default: trained on every row]")
@flag("--save MODEL", "Keep the model in this file.")
@flag("--model MODEL", "Label every row with a model that --save kept.")
@flag(
    "--check PAIRS",
    "Count the labels that flip when paired words are exchanged: an axis such as gender, or a file.",
)
@table_options()
@options("options", documents.DocumentOptions)
@corpus_options()
def classify(**arguments: Any) -> None:
    """Learn from the rows that have a label, and print a label and its probability for the others.

    Word vectors are trained on every row, so a few labels go far. The cross-validated accuracy is reported
    on standard error, beside that of words alone and of the commonest label. Here the tokeniser's defaults
    are --tokenizer words and --lowercase.
    """
    api.classify(**arguments)


@subcommand(
    "wordvec embed vectors.bin sentences.txt -o sentences.npy",
    "wordvec embed vectors.bin reviews.csv --field text --id review_id -o reviews.safetensors",
)
@click.argument("vectors")
@output_option
@options("options", documents.DocumentOptions)
@corpus_options()
@options("write", WriteOptions)
def embed(**arguments: Any) -> None:
    """Write a vector for each line of a corpus, or for each row of a table, in order.

    It is the mean of the words' vectors, in which common words count for less, or zeros if no word is known.
    The tokeniser is the one that made VECTORS, where they record it and you give no other.
    """
    api.write_document_vectors(**arguments)


@subcommand(
    "wordvec encode reviews.txt --vocab vocab.txt --length 50",
    "wordvec encode reviews.txt --vectors vectors.bin --length 200 -o ids.npy --matrix embedding.npy",
)
@flag("--vocab FILE", "Take the words from a vocabulary.")
@flag("--vectors FILE", "Take the words from vectors.")
@flag("--length N", "Ids in each row.", type=int, required=True)
@flag("--matrix FILE", "Also write the embedding matrix, a row for each id, as .npy.")
@options("options", documents.EncodeOptions)
@output_option
@corpus_options()
@vectors_options(spaced_words=False)
def encode(**arguments: Any) -> None:
    """Turn each line of text into a row of ids: 0 is padding, 1 an unknown word, and words start at 2.

    The tokeniser is the one that made the vocabulary or the vectors, where they record it.
    """
    api.encode_text(**arguments)
