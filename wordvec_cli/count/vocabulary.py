from typing import Any

from wordvec_cli.text import scanning
from wordvec_cli.text.scanning import WordCount as WordCount


def count_words(*arguments: Any) -> WordCount:
    return scanning.count_words(*arguments)
