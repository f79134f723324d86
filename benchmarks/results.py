"""What the training benchmark measured, as it is printed and saved."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path

SCORES = ("Analogies", "Semantic", "Syntactic", "WordSim-353", "MEN", "JWSD")
HEADER = ("Task", "Tool", "Seconds", "CPU seconds", "Peak MB", "Our speed", *SCORES)
OURS = "wordvec"


@dataclass(frozen=True)
class Result:
    task: str
    tool: str
    setting: str  # the corpus and the threads
    seconds: float
    cpu_seconds: float
    peak_mb: float
    scores: list[str]

    def cells(self, ours: "Result | None") -> list[str]:
        """`ours` is our own result on the same task."""
        speed = f"{self.seconds / ours.seconds:.2f}x" if ours and self.tool != OURS else ""
        timing = f"{self.seconds:.1f}", f"{self.cpu_seconds:.1f}", f"{self.peak_mb:,.0f}"
        return [self.task, self.tool, *timing, speed, *self.scores]


def save(result: Result, path: Path) -> None:
    with path.open("a", encoding="utf-8") as file:
        print(json.dumps(dataclasses.asdict(result)), file=file)


def load(path: Path) -> dict[str, dict[str, Result]]:
    """By task and tool. A later measurement replaces an earlier one."""
    tasks: dict[str, dict[str, Result]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        result = Result(**json.loads(line))
        tasks.setdefault(result.task, {})[result.tool] = result
    return tasks
