"""What a benchmark found, as JSON and as Markdown."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.runs import MIB, Measurement
from bench.targets import Verdict


@dataclass(frozen=True)
class Results:
    setting: dict[str, str]  # Machine and method.
    versions: dict[str, str]  # Of the peers that took part.
    verdicts: dict[str, list[Verdict]]  # By check.
    measurements: list[Measurement]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        saved = json.loads(path.read_text())
        verdicts = {check: [Verdict(**each) for each in found] for check, found in saved["verdicts"].items()}
        return Results(saved["setting"], saved["versions"], verdicts, [Measurement(**m) for m in saved["measurements"]])

    def tally(self) -> Counter[str]:
        return Counter(each.status for found in self.verdicts.values() for each in found if each.status != "shown")

    def by_job(self) -> dict[str, list[Measurement]]:
        jobs: dict[str, list[Measurement]] = {}
        for taken in self.measurements:
            jobs.setdefault(taken.job, []).append(taken)
        return jobs


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in (names, ["---"] * len(names), *rows))
    return "\n".join(f"| {line} |" for line in lines)


def time_cells(taken: Measurement) -> list[str]:
    who = taken.contender + (" (stored)" if taken.stored else "")
    if taken.error:
        return [who, f"failed: {taken.error}", "", ""]
    spread = f"{min(taken.times):.3f} to {max(taken.times):.3f}" if len(taken.times) > 1 else "one run"
    return [who, f"{taken.seconds:.3f}", spread, f"{taken.peak_bytes / MIB:,.0f}M"]


def markdown(results: Results) -> str:
    times = (
        [job if place == 0 else "", *time_cells(taken)]
        for job, contenders in results.by_job().items()
        for place, taken in enumerate(contenders)
    )
    verdicts = (
        [check, each.what, each.measured, each.target, "" if each.status == "shown" else each.status]
        for check, found in results.verdicts.items()
        for each in found
    )
    sections = (
        "## Setting",
        "\n".join(f"- {name}: {text}" for name, text in results.setting.items()),
        "## Times",
        table(("Job", "Contender", "Median, s", "Spread", "Peak memory"), times),
        "## Targets",
        table(("Check", "What", "Measured", "Target", "Verdict"), verdicts),
        "Targets: " + ", ".join(f"{count} {status}" for status, count in results.tally().items()),
    )
    return "\n\n".join(sections) + "\n"
