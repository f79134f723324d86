"""Count words and co-occurrences."""

from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.meta import meta_path
from wordvec_cli.formats.vocabulary import read_vocabulary, read_vocabulary_meta
from wordvec_cli.streams import PathLike


def load_vocabulary(path: PathLike, text: TextOptions | None = None) -> tuple[Vocabulary, TextOptions]:
    """Read a vocabulary, and complete `text` with the tokeniser that its `.meta.json` records."""
    text = (text or TextOptions()).inherit(read_vocabulary_meta(path).get("tokenizer"), meta_path(path))
    return read_vocabulary(path), text
