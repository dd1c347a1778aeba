"""The messages that the judge and the relay exchange. One stream carries those of all runners."""

import enum
import struct

RELAY_HEADER = struct.Struct("!BQI")  # message type, runner id, body size


class RelayMessageType(enum.IntEnum):
    """The type of a message. Only `REQUEST` is answered."""

    # From the judge.
    START = 0  # body: the modules and the limits, as JSON
    REQUEST = 1
    CLOSE = 2
    # From the relay.
    REPLY = 3
    TERMINATED = 4  # body: a `TerminationReason`
    JUDGE_ERROR = 5  # body: the error message
    NO_SANDBOX = 6  # body: the error message


def encode_relay_message(message_type: RelayMessageType, runner_id: int, body: bytes = b"") -> bytes:
    """Return the header followed by `body`."""
    return RELAY_HEADER.pack(message_type, runner_id, len(body)) + body
