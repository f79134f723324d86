"""The commands that prepare text."""

from dataclasses import replace
from typing import Any

from wordvec_cli import api
from wordvec_cli.cli.building import corpus_options, flag, format_option, options, output_option, subcommand
from wordvec_cli.core.options import corpus

# Here `--delimiter` joins the words of a phrase, so the one that splits tokens has another name.
_SPLITTING = "Split at this character alone, as --delimiter does in other commands."
_TEXT_FLAGS = [
    replace(spec, name="token_delimiter", help=_SPLITTING) if spec.name == "delimiter" else spec
    for spec in corpus.TextOptions.specs()
]


@subcommand(
    "wordvec tokenize corpus.txt --tokenizer words --lowercase | head",
    "wordvec tokenize novels/ --encoding cp932 --tokenizer ja --dictionary-forms -o tokens.txt",
)
@output_option
@corpus_options()
def tokenize(**arguments: Any) -> None:
    """Show the tokens that the trainers will see: UTF-8, single-spaced, a line for a line."""
    api.tokenize(**arguments)


@subcommand("wordvec phrases corpus.txt --tokenizer words --lowercase --passes 2 -o phrased.txt")
@output_option
@flag("--list FILE", "Also write each phrase with its count and score.", "listing")
@format_option("The format of --list. csv is safe to open in a spreadsheet.", "tsv", "csv")
@options("options", corpus.PhraseOptions)
@corpus_options(flags=_TEXT_FLAGS)
def phrases(**arguments: Any) -> None:
    """Join collocations, such as new_york, and write the tokenised text, a line for a line.

    Pairs join from the left and never across a line end. A joined pair can join again in the next pass.
    """
    api.join_phrases(**arguments)


@subcommand(
    "wordvec vocab corpus.txt --tokenizer words --lowercase -o vocab.txt",
    "wordvec vocab news.csv --field title --field body --tokenizer words",
)
@output_option
@format_option("Stanford's lines, or CSV that is safe to open in a spreadsheet.", "text", "csv")
@options("options", corpus.VocabOptions)
@corpus_options(corpus.ClusterOptions)
def vocab(**arguments: Any) -> None:
    """Count the words of a corpus, and write `word count` lines, the most frequent first.

    CORPUS is any mix of files, folders, zip or tar archives, pipes and - for standard input,
    compressed or not.
    With -o, the commands that take this vocabulary repeat its tokeniser by themselves.
    """
    api.count_words(**arguments)


@subcommand("wordvec cooccur corpus.txt --vocab vocab.txt --window 15 -o cooccur.bin")
@flag("--vocab FILE", "The words to count, as `vocab` writes them.", "vocabulary_path", required=True)
@output_option
@options("options", corpus.CooccurOptions)
@corpus_options(corpus.ClusterOptions)
def cooccur(**arguments: Any) -> None:
    """Count how often words occur near each other, for train-glove and train-svd.

    Words outside the vocabulary are dropped before distances are measured, and no window crosses a line end.
    The tokeniser is the one in the vocabulary's .meta.json, if it has one.
    """
    api.count_cooccurrences(**arguments)
