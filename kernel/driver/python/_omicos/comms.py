"""Comms, the messages of widgets. The kernel's owner keeps their state."""

from __future__ import annotations

import json
import sys
from typing import Any

import comm
from comm.base_comm import BaseComm

from . import channel, streams


class Comm(BaseComm):  # type: ignore[misc]
    """Publishes on the driver's channel."""

    def publish_msg(
        self,
        msg_type: str,
        data: Any = None,
        metadata: Any = None,
        buffers: Any = None,
        **keys: Any,
    ) -> None:
        if sys.is_finalizing():
            return
        streams.settle()
        message = {
            "type": msg_type,
            "buffers": [bytes(buffer) for buffer in buffers or ()],
            "content": {"comm_id": self.comm_id, "data": data or {}},
        }
        channel.send(b"M", message, wait=True)


def install() -> None:
    vars(comm)["create_comm"] = Comm


def receive(request: str) -> None:
    message = json.loads(request)
    comm.get_comm_manager().comm_msg(None, "", {"buffers": [], **message})  # type: ignore[arg-type]
