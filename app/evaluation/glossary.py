"""The names and plain words under which the command and the admin page show an evaluation."""

from collections.abc import Sequence

from app.evaluation.bootstrap import Interval
from app.evaluation.results import DataNotes, Figures

FIGURES = {
    "ds": "DS",
    "dor": "DOR",
    "ds_table1": "DS as in Table 1",
    "dor_table1": "“DOR” as in Table 1",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "diversity": "Diversity",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "mesh_micro_f1": "MeSH micro F1",
    "mesh_macro_f1": "MeSH macro F1",
    "findings_per_abnormal_draft": "Findings per abnormal draft",
    "groups_per_abnormal_draft": "Groups per abnormal draft",
    "distinct_drafts": "Distinct drafts",
    "bleu4": "BLEU-4",
    "rouge_l": "ROUGE-L",
}
AUCS = {
    "abnormal_auc": "Abnormal AUC",
    "mesh_abnormal_auc": "MeSH abnormal AUC",
    "macro_auc": "Macro AUC",
    "mesh_macro_auc": "MeSH macro AUC",
    "key_findings_auc": "Six key findings' AUC",
}
CONTROLS = {"always_normal": "Always normal", "shuffled": "Shuffled drafts"}
CORRECTION_NOTE = "* One of the four counts is zero, so 0.5 was added to each."
_NAMED = 10


def show(value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.{3 if value < 1 else 2}f}"


def show_figure(figures: Figures, name: str) -> str:
    """With the star of `CORRECTION_NOTE` where it applies."""
    value = getattr(figures, name, None)
    return show(value) + ("*" if name == "dor" and value and figures.dor_corrected else "")


def show_interval(bounds: Interval | None) -> str:
    return " to ".join(map(show, bounds)) if bounds else ""


def cautions(data: DataNotes) -> list[str]:
    """One sentence for each thing that a reader of the figures must know."""
    lists = {
        "Not held out: studies whose patient or image the model was made from": data.seen_by_model,
        "Not held out: studies whose patient or image is also in the training split": (
            data.in_training_split
        ),
        "Missing images": data.missing_images,
        "Images that cannot be read": data.unreadable_images,
        "Studies left out for want of a frontal image or a report": data.skipped,
        "Studies that got no draft, scored as naming no finding": data.without_draft,
    }
    lines = [f"{title} ({len(names)}): {_some(names)}" for title, names in lists.items() if names]
    if data.unmatched_predictions:
        lines.append(f"Predictions for no study of this split: {data.unmatched_predictions}")
    return lines


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _NAMED
    return ", ".join(names[:_NAMED]) + (f" and {rest} more" if rest > 0 else "")
