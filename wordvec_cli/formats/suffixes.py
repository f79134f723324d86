"""The one rule by which an output's suffix picks its format."""

import os
from collections.abc import Mapping

from wordvec_cli.core.report import log
from wordvec_cli.streams import PathLike, format_suffix

# Other programs expect a certain format under these. A suffix such as `.txt` or `.out` promises nothing.
_PROMISING = {
    *(".csv", ".tsv", ".json", ".jsonl", ".html", ".xlsx", ".parquet"),
    *(".npy", ".npz", ".safetensors", ".png", ".svg", ".jpg", ".pdf"),
}


def choose_format(
    path: PathLike, asked: str | None, offered: Mapping[str, str], default: str, *, warn: bool = True
) -> str:
    """Return the format that was `asked` for, else the one `offered` for the suffix, else the `default`.

    A suffix that promises a format which is not offered gets a warning.
    """
    suffix = format_suffix(path)
    if warn and asked is None and suffix in _PROMISING and suffix not in offered:
        others = f"; it knows {', '.join(offered)}" if offered else ""
        log.warning(
            f"{os.fspath(path)}: written as {default}, since this output has no {suffix} form{others}"
        )
    return asked or offered.get(suffix, default)
