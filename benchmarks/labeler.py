"""The labeler's speed and growth and, given the IU folder, its agreement with the MeSH codes.

python -m benchmarks.labeler [IU [--split test]]
"""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import click

from app.evaluation.datasets import load_dataset
from app.evaluation.datasets.study import Study
from app.language.graph import load_graph
from app.language.labeler import Labeler

_FORMS = (
    "There is a small {} on the left, with {} as before.",
    "No {}, {} or other acute abnormality is seen.",
    "Findings at the right base may represent {} or {}.",
    "The heart is normal in size and the mediastinal outline is unremarkable.",
    "Frontal and lateral views were obtained.",
)
_RUN_ONS = ("no effusion, ", "heart enlarged and ", "mass is not seen ", "History: ", "a\n", "(")


def made_up_reports(count: int) -> list[str]:
    phrases, draw = [f.phrase for f in load_graph().findings.values()], random.Random(0)
    return [
        " ".join(form.format(*draw.sample(phrases, 2)) for form in draw.choices(_FORMS, k=5))
        for _ in range(count)
    ]


def seconds(work: Callable[[str], object], texts: Sequence[str]) -> float:
    """The best of three, in CPU time."""
    times = []
    for _ in range(3):
        start = time.process_time()
        for text in texts:
            work(text)
        times.append(time.process_time() - start)
    return min(times)


def mesh_agreement(labeler: Labeler, studies: Sequence[Study]) -> tuple[float, float]:
    """Micro and macro F1 over the groups. "Uncertain" counts as present."""
    coded, read, both = Counter[str](), Counter[str](), Counter[str]()
    for study in studies:
        groups = {labeler.graph.findings[name].group for name in labeler.findings(study.report)}
        coded.update(study.mesh_groups or ())
        read.update(group for group in groups if group)
        both.update(group for group in study.mesh_groups or () if group in groups)
    micro = 2 * both.total() / (coded.total() + read.total())
    return micro, fmean(2 * both[group] / (coded[group] + read[group]) for group in coded)


@click.command()
@click.argument("iu", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--split", default="val", show_default=True)
def main(iu: Path | None, split: str) -> None:
    labeler = Labeler(load_graph())
    reports = made_up_reports(3000)
    if iu:
        dataset = load_dataset(iu)
        reports = [study.report for study in dataset.studies]
        micro, macro = mesh_agreement(labeler, dataset.split(split))
        click.echo(f"F1 against MeSH on {split}: micro {micro:.3f}, macro {macro:.3f}")
    taken = seconds(labeler.mentions, reports)
    yardstick = seconds(re.compile(r"\w+").findall, reports)
    click.echo(
        f"{len(reports) / taken:,.0f} reports a second: {taken / yardstick:.1f} times as long as "
        "splitting them into words"
    )
    growth = max(
        seconds(labeler.mentions, [text * 10_000]) / seconds(labeler.mentions, [text * 1000])
        for text in _RUN_ONS
    )
    click.echo(f"A run-on text 10 times as long takes at most {growth:.1f} times as long")


if __name__ == "__main__":
    main()
