"""How scoring grows with the number of studies: `python -m benchmarks.evaluation`.

The yardstick is the labeler reading the same references and drafts once, which any scorer must.
"""

import random
import time

from app.evaluation.cases import Prediction
from app.evaluation.datasets import Dataset, Study
from app.evaluation.runs import evaluate_predictions
from app.language.graph import load_graph
from app.language.labeler import Labeler

SIZES = (590, 5_900)


def made_up_reports(count: int, seed: int) -> list[str]:
    phrases = [finding.phrase for finding in load_graph().findings.values()]
    chance = random.Random(seed)
    openings = ("There is", "There is no", "No evidence of", "There may be")
    return [
        " ".join(f"{chance.choice(openings)} {phrase}." for phrase in chance.sample(phrases, 6))
        for _ in range(count)
    ]


def main() -> None:
    labeler = Labeler(load_graph())
    print("Studies  Seconds  ms a study  Times the labeler's reading")
    for size in SIZES:
        references, drafts = made_up_reports(size, 0), made_up_reports(size, 1)
        studies = (Study(str(n), str(n), "test", findings=t) for n, t in enumerate(references))
        dataset = Dataset("made up", tuple(studies))
        predictions = {str(n): Prediction(text) for n, text in enumerate(drafts)}

        started = time.process_time()
        for text in (*references, *drafts):
            labeler.findings(text)
        reading = time.process_time() - started

        started = time.process_time()
        evaluate_predictions("made up", predictions, dataset, labeler=labeler)
        seconds = time.process_time() - started
        print(f"{size:7}  {seconds:7.2f}  {1000 * seconds / size:10.2f}  {seconds / reading:27.1f}")


if __name__ == "__main__":
    main()
