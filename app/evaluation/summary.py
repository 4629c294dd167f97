"""An evaluation as plain text for a terminal, and as a spreadsheet."""

from collections.abc import Mapping, Sequence
from typing import Any

from app.evaluation.glossary import (
    CONTROLS,
    CORRECTION_NOTE,
    FIGURES,
    TITLES,
    show,
    show_figure,
    show_interval,
)
from app.evaluation.results import Evaluation, FindingResult
from app.spreadsheet import write_table


def summary(evaluation: Evaluation) -> str:
    e = evaluation
    model = f" {e.bundle_version} ({e.operating_point}, {e.device})" if e.bundle_version else ""
    views = ", frontal alone" if e.frontal_alone else ""
    counts = [
        f"Studies: {_counts(e.cells)}",
        f"Drafts with a fault: {e.faulty_drafts} ({_counts(e.faults)})",
        f"Routes: {_counts(e.routes)}" if e.routes else "",
    ]
    blocks = [
        f"{e.system}{model} on {e.dataset}, {e.split}: {e.studies} studies{views}",
        _figures(e) + (f"\n{CORRECTION_NOTE}" if e.dor else ""),
        "\n".join(filter(None, counts)),
        _findings("Group, against MeSH", e.mesh_findings) or _findings("Finding", e.findings),
        _subgroups(e),
    ]
    return "\n\n".join(filter(None, blocks))


def figures_csv(evaluation: Evaluation) -> bytes:
    """One figure a row: the overall ones, the controls', the cells and each finding's."""
    e = evaluation
    no_interval = (None, None)
    rows: list[tuple[object, ...]] = [
        ("overall", "", name, getattr(e, name), *e.intervals.get(name, no_interval))
        for name in ("studies", *TITLES)
    ]
    for control, figures in e.controls.items():
        rows += [("control", control, name, getattr(figures, name)) for name in FIGURES]
    rows += [("cell", cell, "count", count) for cell, count in e.cells.items()]
    for part, results in (("finding", e.findings), ("mesh_group", e.mesh_findings)):
        for result in results:
            for name in ("count", "drafted", "auc", "sensitivity", "specificity", "f1"):
                bounds = getattr(result, f"{name}_interval", None) or no_interval
                rows.append((part, result.finding, name, getattr(result, name), *bounds))
    header = ("part", "name", "figure", "value", "low", "high")
    return write_table(header, ((*row, *no_interval)[: len(header)] for row in rows))


def _counts(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def _figures(e: Evaluation) -> str:
    return _table(
        ["", "Value", "95% interval", *CONTROLS.values()],
        [
            [
                title,
                show_figure(e, name),
                show_interval(e.intervals.get(name)),
                *(show_figure(e.controls[control], name) for control in CONTROLS),
            ]
            for name, title in TITLES.items()
            if getattr(e, name) is not None
        ],
    )


def _findings(title: str, results: Sequence[FindingResult]) -> str:
    return _table(
        [title, "Count", "Drafted", "AUC", "Sensitivity", "Specificity", "F1"],
        [
            [r.finding, *map(show, (r.count, r.drafted, r.auc, r.sensitivity, r.specificity, r.f1))]
            for r in results
        ],
    )


def _subgroups(e: Evaluation) -> str:
    names = ("sensitivity", "specificity", "abnormal_auc", "key_findings_auc")
    return _table(
        ["Subgroup", "Studies", *(TITLES[name] for name in names)],
        [
            [f"{g.attribute} {g.value}", str(g.studies), *(show(getattr(g, n)) for n in names)]
            for g in e.subgroups
        ],
    )


def _table(header: list[str], rows: list[list[str]]) -> str:
    if not rows:
        return ""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, values, widths[1:])])
        for name, *values in (header, *rows)
    )
