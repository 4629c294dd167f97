"""How much input is accepted. Each limit is checked before the memory for it is spent."""

from dataclasses import dataclass

MEGABYTE = 2**20

SHORTEST_SIDE = 224
"""In pixels. A smaller picture has lost the detail that the classifier reads."""


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 128 * MEGABYTE
    """One image, also once unzipped or inflated. A zip may be as large as a request."""
    request_bytes: int = 1024 * MEGABYTE
    request_files: int = 2000
    pixels: int = 50_000_000
    """A 43 cm detector with 0.1 mm pixels has 18.5 million."""
    archive_files: int = 10_000
    archive_bytes: int = 4096 * MEGABYTE
    """What one zip, or all the zips of one request, may expand to."""
    study_images: int = 32
    decode_seconds: float = 30.0
    decoder_memory_bytes: int = 2048 * MEGABYTE


DEFAULT_LIMITS = Limits()
