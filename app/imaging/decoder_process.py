"""The program that each of `Decoders`' processes runs: pickled calls in, pickled results out."""

import faulthandler
import os
import pickle
import re
import sys
from typing import Any, BinaryIO

from app.imaging import reading
from app.imaging.codes import Refusal
from app.imaging.dicom_file import damaged
from app.imaging.limits import Limits

# libjpeg only prints these, and then makes up the rest of the picture.
_JPEG_DAMAGE = re.compile(rb"Corrupt JPEG data: (premature end|bad|found marker)|Premature end")


def main() -> None:
    requests = os.fdopen(0, "rb")
    limits: Limits = pickle.load(requests)
    _cap_memory(limits.decoder_memory_bytes)
    replies = os.fdopen(os.dup(1), "wb")
    # What the libraries print may quote a header, so it must reach neither the reply nor a log.
    printed, printing = os.pipe()
    for end in (printed, printing):
        os.set_blocking(end, False)
    os.dup2(printing, 1)
    os.dup2(printing, 2)
    _reply(True, replies)  # Ready: the time limit starts only now.
    while requests.peek(1):
        function, source, arguments = pickle.load(requests)
        # The server enforces the time limit. This ends a hung process that has outlived it.
        faulthandler.dump_traceback_later(2 * limits.decode_seconds, exit=True)
        result: Any
        try:
            result = getattr(reading, function)(source, limits, *arguments)
        except Refusal as refusal:
            result = refusal.naming(None)
        faulthandler.cancel_dump_traceback_later()
        if _JPEG_DAMAGE.search(_drain(printed)):
            result = damaged("its compressed pixel data is corrupt")
        _reply(result, replies)
        del source, result


def _reply(message: object, replies: BinaryIO) -> None:
    pickle.dump(message, replies, pickle.HIGHEST_PROTOCOL)
    replies.flush()


def _drain(pipe: int) -> bytes:
    try:
        return os.read(pipe, 2**20)
    except BlockingIOError:
        return b""


def _cap_memory(most_bytes: int) -> None:
    if sys.platform == "linux":
        import resource

        current, hard = resource.getrlimit(resource.RLIMIT_AS)
        if current == resource.RLIM_INFINITY or current > most_bytes:
            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, hard))
        # A core dump would hold a patient's image.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    main()
