"""Time and memory of `chestscribe concepts` on 10,000 and 100,000 varied reports.

python -m benchmarks.concepts
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase

import click

_COMMAND = [sys.executable, "-c", "from app.cli import main; main()", "concepts", "--json"]


def varied_reports(count: int) -> list[str]:
    """About 60 words each: phrases of 30,000 made-up words, both drawn by Zipf's law."""
    draw = random.Random(0)
    words = ["".join(draw.choices(ascii_lowercase, k=draw.randint(4, 11))) for _ in range(30_000)]
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    phrases = [" ".join(draw.choices(words, cum_weights=zipf, k=draw.randint(1, 4))) for _ in words]
    form = "{} of the {} {}. " * 6
    return [form.format(*draw.choices(phrases, cum_weights=zipf, k=18)) for _ in range(count)]


def measure(path: Path, options: list[str]) -> tuple[float, float]:
    """The command's CPU seconds and peak megabytes."""
    process = subprocess.Popen([*_COMMAND, *options, str(path)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("The command failed.")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte


@click.command()
@click.option("--suggest", is_flag=True, help="Also rank suggestions, as the admin page does.")
def main(suggest: bool) -> None:
    reports = varied_reports(100_000)
    with tempfile.TemporaryDirectory() as folder:
        for count in (10_000, 100_000):
            path = Path(folder, "reports.txt")
            path.write_text("\n".join(reports[:count]))
            seconds, megabytes = measure(path, ["--suggest"] if suggest else [])
            start = time.process_time()
            for report in reports[:count]:
                re.findall(r"\w+", report)
            yardstick = time.process_time() - start
            click.echo(
                f"{count:,} reports: {seconds:.1f} s and {megabytes:.0f} MB; "
                f"{seconds / yardstick:.0f} times as long as splitting them into words"
            )


if __name__ == "__main__":
    main()
