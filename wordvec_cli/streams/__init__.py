"""Opens inputs, replaces outputs atomically, and gives a run its scratch space."""

from wordvec_cli.streams.inputs import Input as Input
from wordvec_cli.streams.inputs import open_input as open_input
from wordvec_cli.streams.outputs import check_files as check_files
from wordvec_cli.streams.outputs import check_output as check_output
from wordvec_cli.streams.outputs import choose_format as choose_format
from wordvec_cli.streams.outputs import open_output as open_output
from wordvec_cli.streams.outputs import replacing as replacing
from wordvec_cli.streams.paths import META_SUFFIX as META_SUFFIX
from wordvec_cli.streams.paths import STANDARD as STANDARD
from wordvec_cli.streams.paths import PathLike as PathLike
from wordvec_cli.streams.paths import check_one_standard_input as check_one_standard_input
from wordvec_cli.streams.paths import check_path as check_path
from wordvec_cli.streams.paths import format_suffix as format_suffix
from wordvec_cli.streams.paths import input_name as input_name
from wordvec_cli.streams.paths import is_path as is_path
from wordvec_cli.streams.paths import is_regular_file as is_regular_file
from wordvec_cli.streams.paths import is_replaceable as is_replaceable
from wordvec_cli.streams.paths import meta_path as meta_path
from wordvec_cli.streams.paths import output_name as output_name
from wordvec_cli.streams.paths import reporting as reporting
from wordvec_cli.streams.temporary import Scratch as Scratch
