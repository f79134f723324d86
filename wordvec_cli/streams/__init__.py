"""Opens inputs, replaces outputs atomically, and gives a run its scratch space."""

from wordvec_cli.streams.inputs import Input, open_input
from wordvec_cli.streams.outputs import check_files, check_output, choose_format, open_output, replacing
from wordvec_cli.streams.paths import (
    META_SUFFIX,
    STANDARD,
    PathLike,
    check_one_standard_input,
    check_path,
    format_suffix,
    input_name,
    is_path,
    is_regular_file,
    is_replaceable,
    meta_path,
    output_name,
    reporting,
)
from wordvec_cli.streams.temporary import Scratch
