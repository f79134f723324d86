"""Count a corpus's words on this machine's threads."""

from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.text.scanning import WordCounter, scan
from wordvec_cli.text.sources import Sources

WordCount = tuple[Vocabulary, int, int]  # with the numbers of tokens and of distinct words


def count_words(sources: Sources, limits: VocabOptions, text: TextOptions, threads: int) -> WordCount:
    counter = WordCounter()
    for _ in scan(sources, text, threads, counter.count):
        pass
    return counter.table.most_frequent(limits, sources.label)[0], counter.tokens, counter.table.distinct
