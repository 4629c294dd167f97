"""Where a run keeps what it can resume from."""

import hashlib
from pathlib import Path


def key_of(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def checkpoint_folder(out: Path, stage: str, *inputs: object) -> Path:
    """Named after what the stage depends on, so a run never resumes from other settings."""
    folder = out / "checkpoints" / f"{stage}-{key_of(*inputs)[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
