"""Analogy questions and rated pairs: an item a row, with `: name` opening a section and `# ` a comment."""

from wordvec_cli.analysis.evaluation import Question, Questions, RatedPair, RatedPairs
from wordvec_cli.formats.lists import ListReader, ListSource, Shape

_QUESTIONS = Shape(
    "questions",
    "four words, as in 'man king woman queen'",
    "[('man', 'king', 'woman', 'queen')]",
    words=4,
    sectioned=True,
)
_RATED_PAIRS = Shape(
    "rated pairs",
    "two words and then a score, as in 'tiger cat 7.35'",
    "[('tiger', 'cat', 7.35)]",
    words=2,
    scored=True,
    sectioned=True,
)


def read_questions(source: ListSource) -> Questions:
    """Return each section's questions. In a row `a b c d`, A is to B as C is to D."""
    sections: dict[str, list[Question]] = {}
    for (a, b, c, d), _, section in ListReader(source, _QUESTIONS).entries:
        sections.setdefault(section, []).append((a, b, c, d))
    return sections


def read_rated_pairs(source: ListSource) -> RatedPairs:
    """Return each section's pairs of words with their scores. Other columns are ignored."""
    sections: dict[str, list[RatedPair]] = {}
    for (first, second), score, section in ListReader(source, _RATED_PAIRS).entries:
        sections.setdefault(section, []).append((first, second, score))
    return sections
