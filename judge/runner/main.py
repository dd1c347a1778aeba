"""The entry point of an unconfined runner."""

import faulthandler
import importlib
import os
from typing import NoReturn

from judge.protocol.framing import encode_frame, read_frame
lazy from judge.runner import request_loop


def main(timeout_seconds: str, *modules: str) -> NoReturn:
    """Import `modules`, then serve one submission on the standard streams for at most `timeout_seconds`."""
    # Redirect the streams before torch is imported, so that nothing that it prints corrupts the frames.
    reader, writer = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for descriptor in 0, 1:
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    for module in modules:
        importlib.import_module(module)
    request_loop.prepare_interpreter()
    os.dup2(1, 2)  # The judge reports stderr only for start-up errors.
    writer.write(encode_frame(b"ready"))
    writer.flush()
    first_message = read_frame(reader)
    # This ends an endless loop even if the judge has exited.
    faulthandler.dump_traceback_later(float(timeout_seconds), exit=True)
    if first_message:
        request_loop.serve_requests(reader, writer, first_message)
    os._exit(0)
