"""Check the cluster's predicted time on slowed links: `python -m benchmarks.network CORPUS`.

The scheduler and two one-thread workers each get a network namespace, and reach nothing but one another.
It needs Linux, root and iproute2.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measure import WORDVEC, Run, measure, print_table
from wordvec_cli.backends.dask.skipgram import round_seconds
from wordvec_cli.core.arrays import padded_width

WORKERS, DIM, EPOCHS = 2, 100, 5
SCHEDULER = "tcp://10.77.0.1:8786"


def ip(*commands: str) -> None:
    for command in commands:
        subprocess.run(["ip", *command.split()], check=True)


def start_cluster(stack: ExitStack) -> list[str]:
    """Return the namespaces. The first has the bridge and the scheduler."""
    hub, *hosts = names = [f"wordvec-{os.getpid()}-{number}" for number in range(1 + WORKERS)]
    for name in names:
        ip(f"netns add {name}", f"-n {name} link set lo up")
        stack.callback(ip, f"netns delete {name}")
    ip(f"-n {hub} link add br0 up type bridge", f"-n {hub} address add 10.77.0.1/24 dev br0")
    commands = {hub: "scheduler --host 10.77.0.1 --no-dashboard"}
    for number, host in enumerate(hosts, 2):
        ip(
            f"-n {hub} link add to{number} up master br0 type veth peer name eth0 netns {host}",
            f"-n {host} address add 10.77.0.{number}/24 dev eth0",
            f"-n {host} link set eth0 up",
        )
        commands[host] = f"worker {SCHEDULER} --nthreads 1 --no-dashboard --no-nanny"
    for name, command in commands.items():
        words = ["ip", "netns", "exec", name, sys.executable, "-m", "dask", *command.split()]
        process = stack.enter_context(subprocess.Popen(words, stderr=subprocess.DEVNULL))
        stack.callback(process.terminate)
    wait = f"from distributed import Client; Client('{SCHEDULER}').wait_for_workers({WORKERS}, 60)"
    measure("ip", "netns", "exec", hub, sys.executable, "-c", wait)
    return names


def epoch_seconds(run: Run) -> float:
    return sum(map(float, re.findall(r"tokens in ([\d.]+) s", run.err)))


def rows(corpus: Path, ratios: list[float], stack: ExitStack, folder: str) -> Iterator[list[str]]:
    hub, *hosts = start_cluster(stack)
    # Four rounds in each epoch make the twenty that a run should have.
    train = [*WORDVEC, "train-sgns", corpus, "--dim", DIM, "--temp-dir", folder, "-o", f"{folder}/v.bin"]
    tokens, words = re.findall(r"([\d,]+) tokens of ([\d,]+) words", measure(*train, "--epochs", 1).err)[0]
    train += ["--round-pairs", int(tokens.replace(",", "")) * 6 // 5]
    rounds, matrix = 4 * EPOCHS, 4 * int(words.replace(",", "")) * padded_width(DIM)
    remote = ["ip", "netns", "exec", hub, *train, "--scheduler", SCHEDULER]
    measure(*remote, "--epochs", 1)  # loads the kernels
    for ratio in ratios:
        alone = epoch_seconds(measure(*train, "--epochs", EPOCHS, "--threads", 1))
        costs = round_seconds(alone / rounds, matrix, WORKERS, bits_a_second=1)
        rate = round(costs.network * ratio / costs.arithmetic)
        for host in hosts:
            ip(f"netns exec {host} tc qdisc replace dev eth0 root tbf rate {rate}bit burst 256k latency 50ms")
        predicted = rounds * sum(round_seconds(alone / rounds, matrix, WORKERS, rate))
        measured = epoch_seconds(measure(*remote, "--epochs", EPOCHS))
        figures = (f"{seconds:.1f}" for seconds in (alone, predicted, measured))
        yield [f"{ratio:g}", f"{rate / 1e6:,.0f}", *figures, f"{measured / predicted:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "--ratios", type=float, nargs="+", default=[17, 5, 1], help="of arithmetic to network"
    )
    asked = parser.parse_args()
    header = "Arithmetic to network", "Mbit/s", "One thread, s", "Predicted, s", "Measured, s", "Ratio"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        print_table(header, rows(asked.corpus, asked.ratios, stack, folder))


if __name__ == "__main__":
    main()
