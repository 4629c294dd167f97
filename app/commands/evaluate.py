"""`chestscribe evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

if TYPE_CHECKING:
    from app.evaluation.datasets import Dataset
    from app.evaluation.runs import Run


@click.command("evaluate")
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "--split",
    type=click.Choice(["train", "val", "test", "all"], case_sensitive=False),
    default="test",
    show_default=True,
)
@click.option(
    "--predictions",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Score this id,prediction CSV instead of the bundle.",
)
@click.option("--frontal-alone", is_flag=True, help="Draft without the laterals.")
@click.option("--operating-point", metavar="NAME", help="Instead of the bundle's default.")
@click.option(
    "--cases",
    type=click.File("wb", atomic=True),
    help="Also write each draft beside its reference to this CSV.",
)
@click.option("--json", "as_json", is_flag=True, help="Print every figure as one JSON object.")
def command(
    data: Path,
    split: str,
    predictions: Path | None,
    frontal_alone: bool,
    operating_point: str | None,
    cases: BinaryIO | None,
    as_json: bool,
) -> None:
    """Score the bundle, or another system's reports, on the data set in DATA."""
    from app.evaluation.cases import cases_csv
    from app.evaluation.datasets import load_dataset
    from app.evaluation.glossary import cautions
    from app.evaluation.predictions import read_predictions
    from app.evaluation.runs import evaluate_predictions
    from app.evaluation.summary import summary

    if predictions and (frontal_alone or operating_point):
        raise click.UsageError(
            "--frontal-alone and --operating-point do not go with --predictions."
        )
    dataset = load_dataset(data)
    if predictions:
        run = evaluate_predictions(predictions.stem, read_predictions(predictions), dataset, split)
    else:
        run = _evaluate_bundle(dataset, split, frontal_alone, operating_point)
    click.echo(run.evaluation.model_dump_json() if as_json else summary(run.evaluation))
    for caution in cautions(run.evaluation.data):
        click.echo(f"Warning: {caution}", err=True)
    if cases:
        cases.write(cases_csv(run.cases))


def _evaluate_bundle(
    dataset: "Dataset", split: str, frontal_alone: bool, operating_point: str | None
) -> "Run":
    from tqdm import tqdm

    from app.evaluation.runs import evaluate_pipeline
    from app.inference.pipeline import Pipeline
    from app.settings import load_settings

    settings = load_settings()
    pipeline = Pipeline.load(settings.models, settings.device)
    points = [point.name for point in pipeline.manifest.operating_points]
    if operating_point and operating_point not in points:
        raise click.BadParameter(
            f"The bundle has: {', '.join(points)}.", None, None, "--operating-point"
        )
    with tqdm(unit=" studies", disable=None, leave=False) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return evaluate_pipeline(
            pipeline,
            dataset,
            split,
            frontal_alone=frontal_alone,
            operating_point=operating_point,
            progress=progress,
        )
