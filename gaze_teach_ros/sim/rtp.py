"""RTP and RTCP packets (RFC 3550), with H.264 as RFC 6184 packs it."""

import struct
from dataclasses import dataclass

CLOCK_HZ = 90_000
_MAX_PAYLOAD_BYTES = 1400
_NTP_AT_UNIX_EPOCH_S = 2_208_988_800
_FU_A = 28


def h264_payloads(access_unit: bytes) -> list[bytes]:
    """Split one Annex B frame into single NAL units and FU-A fragments."""
    payloads = []
    for part in access_unit.split(b"\0\0\1")[1:]:
        nal = part.rstrip(b"\0")
        if len(nal) <= _MAX_PAYLOAD_BYTES:
            payloads.append(nal)
            continue
        starts = range(1, len(nal), _MAX_PAYLOAD_BYTES)
        for start in starts:
            edges = (start == starts[0]) << 7 | (start == starts[-1]) << 6
            header = bytes([nal[0] & 0xE0 | _FU_A, edges | nal[0] & 0x1F])
            payloads.append(header + nal[start : start + _MAX_PAYLOAD_BYTES])
    return payloads


@dataclass
class RtpSender:
    """One track of one session. `origin_ticks` is its RTP time at the sender's time zero."""

    payload_type: int
    origin_ticks: int
    sent: int = 0

    def packet(self, t_s: float, payload: bytes, last: bool) -> bytes:
        self.sent += 1
        kind = last << 7 | self.payload_type
        fields = (0x80, kind, self.sent % 2**16, self._ticks(t_s), self.payload_type)
        return struct.pack(">BBHII", *fields) + payload

    def sender_report(self, t_s: float, unix_ns: int) -> bytes:
        ntp = ((unix_ns + _NTP_AT_UNIX_EPOCH_S * 10**9) << 32) // 10**9
        fields = (0x80, 200, 6, self.payload_type, ntp, self._ticks(t_s), self.sent, 0)
        return struct.pack(">BBHIQIII", *fields)

    def _ticks(self, t_s: float) -> int:
        return (self.origin_ticks + round(t_s * CLOCK_HZ)) % 2**32
