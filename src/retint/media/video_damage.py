"""Notices damage while a film is decoded. FFmpeg itself paints over it, or skips it, in silence."""

import math

from av import Packet
from av.container import InputContainer
from av.stream import Stream

from retint.errors import InputError
from retint.media.video_time import TOLERANCE, format_time

# A fault within this many frames of the end is only where the recording was stopped.
RAGGED_END = 4
# The seconds and the bytes that may go unaccounted for in a sound file.
SLACK_SECONDS, SLACK_BYTES = 0.1, 4096


class Inspector:
    """Raises `InputError` for damage at or after `start`."""

    def __init__(self, container: InputContainer, start: float) -> None:
        self._container, self._start = container, start
        self._is_matroska = container.format.name.startswith("matroska")
        self._reached: float | None = None
        self._fault: float | None = None
        self._since_fault = 0
        self._longest_frame = SLACK_SECONDS
        self._time_read = 0.0
        self._bytes_read = self._largest_packet = 0

    def packet(self, packet: Packet[Stream]) -> None:
        """Note a packet of any stream. The Matroska reader jumps over what it cannot parse."""
        if packet.pts is None or packet.pos is None:
            return
        time = float((packet.pts + (packet.duration or 0)) * packet.time_base)
        self._largest_packet = max(self._largest_packet, packet.size)
        if self._skipped_to(packet.pos) and time > self._time_read + SLACK_SECONDS:
            self.fault()
        self._time_read = max(self._time_read, time)
        self._bytes_read = packet.pos + packet.size

    def fault(self) -> None:
        if self._fault is None and (self._reached or 0) >= self._start - TOLERANCE:
            self._fault = self._reached

    def frame(self, time: float) -> None:
        self._since_fault += self._fault is not None
        if self._since_fault > RAGGED_END:
            self._refuse("damaged")
        if self._reached is not None:
            self._longest_frame = max(self._longest_frame, time - self._reached)
        self._reached = time

    def end(self, *, abrupt: bool) -> None:
        """Check that the film is as long as it claims. Other containers only estimate that."""
        claimed = (self._container.duration or -math.inf) / 1e6
        exact = self._is_matroska or self._container.format.name.startswith("mov")
        if abrupt or (claimed < 0 and self._skipped_to(self._container.size or 0)):
            self._refuse("damaged")
        if exact and claimed > self._time_read + 3 * self._longest_frame:
            self._refuse("damaged or cut short")

    def _skipped_to(self, position: int) -> bool:
        unread = position - self._bytes_read if self._bytes_read else 0
        return self._is_matroska and unread > SLACK_BYTES + 2 * self._largest_packet

    def _refuse(self, state: str) -> None:
        if self._reached is not None:
            when = format_time(self._reached if self._fault is None else self._fault)
            raise InputError(f"the video is {state} at {when}; --end {when} colors the part before")
