"""Words as a format can hold them."""

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import log


def encode_words(words: list[str], separators: str, label: str) -> list[bytes]:
    """UTF-8 keys in which each of `separators` has become `_`. Distinct words stay distinct."""
    joined = "".join(words)
    if any(separator in joined for separator in separators) or not all(words):
        words = _respelled(words, separators, label)
    try:
        return [word.encode() for word in words]
    except UnicodeEncodeError as error:
        raise WordvecError(
            f"{label}: the word {quoted(error.object)} is not valid Unicode; remove it"
        ) from None


def _respelled(words: list[str], separators: str, label: str) -> list[str]:
    table, taken = str.maketrans(separators, "_" * len(separators)), {*words, ""}
    respelled, changed = list(words), []
    for row, word in enumerate(words):
        key = word.translate(table)
        if key != word or not word:
            while key in taken:
                key += "_"
            taken.add(key)
            respelled[row] = key
            changed.append(row)
    more = f", and {len(changed) - 1:,} more likewise" if len(changed) > 1 else ""
    log.warning(
        f"{label}: this format cannot hold the space in {quoted(words[changed[0]])}, "
        f"so it is written as {quoted(respelled[changed[0]])}{more}"
        + ("; a .safetensors output keeps spaces" if " " in separators else "")
    )
    return respelled
