"""Takes findings out of the graph, and counts how many of them discovery suggests again.

python -m benchmarks.concept_recall REPORTS.csv
"""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import click

from app.language.concepts.sources import read_corpus
from app.language.concepts.suggestions import suggest
from app.language.graph import KnowledgeGraph, load_graph
from app.language.labeler import Labeler

REMOVED, LEAST_MENTIONS, FIRST = 20, 10, 100


def without(graph: KnowledgeGraph, names: Collection[str]) -> KnowledgeGraph:
    gone = {kind for name in names for kind in (name, *graph.descendants(name))}
    return replace(graph, findings={n: f for n, f in graph.findings.items() if n not in gone})


def frequent_findings(reports: Sequence[str], graph: KnowledgeGraph) -> list[str]:
    """Top-level ones. Each is removed with its kinds."""
    labeler = Labeler(graph)
    mentions = (m.finding for report in reports for m in labeler.mentions(report))
    counts = Counter((name, *graph.ancestors(name))[-1] for name in mentions)
    return sorted(name for name, count in counts.items() if count >= LEAST_MENTIONS)


def missed(reports: Sequence[str], graph: KnowledgeGraph, names: Collection[str]) -> set[str]:
    """Those that the whole graph reads in none of the first suggestions made without them."""
    suggestions = suggest(reports, Labeler(without(graph, names)), most=FIRST)
    labeler = Labeler(graph)
    read = {name for suggestion in suggestions for name in labeler.findings(suggestion.text)}
    return {name for name in names if read.isdisjoint((name, *graph.descendants(name)))}


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--draws", default=10, show_default=True)
@click.option("--seed", default=100, show_default=True)
def main(corpus: Path, draws: int, seed: int) -> None:
    reports, graph = [report.text for report in read_corpus(corpus)], load_graph()
    pool = frequent_findings(reports, graph)
    click.echo(f"{len(reports)} reports; {len(pool)} findings to draw {REMOVED} from")
    for draw in range(seed, seed + draws):
        lost = missed(reports, graph, random.Random(draw).sample(pool, REMOVED))
        click.echo(f"seed {draw}: {REMOVED - len(lost)} found; missed: {'; '.join(sorted(lost))}")


if __name__ == "__main__":
    main()
