"""The entry point of the root zygote. The judge reports an exception raised here, which it reads from stderr."""

import gc
import os
import socket
from typing import NoReturn

lazy import msgspec

lazy from judge.sandbox.linux.policy import ConfinementPolicy
lazy from judge.sandbox.linux.zygote import run_zygote


def main(control_descriptor: str, encoded_policy: str) -> NoReturn:
    """Import torch with the garbage collector disabled, which is faster, and serve fork requests."""
    gc.disable()
    os.environ.pop("LD_LIBRARY_PATH", None)  # the dynamic loader has already read it
    control_socket = socket.socket(fileno=int(control_descriptor))
    run_zygote(control_socket, msgspec.json.decode(encoded_policy, type=ConfinementPolicy), [])
