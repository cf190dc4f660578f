"""Checksummed zstd frames of whole lines. Each is small, since damage costs all of a frame."""

from collections.abc import Iterator
from io import BufferedReader, BytesIO, RawIOBase
from typing import Any, BinaryIO

import zstandard

_FRAME_BYTES = 256 * 1024  # before compression; a longer line stays whole
_BLOCK_BYTES = 1 << 16


class FrameWriter:
    def __init__(self) -> None:
        self._frames, self._pending = BytesIO(), bytearray()
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)

    def write(self, json_lines: bytes) -> None:
        """Whole lines, already redacted."""
        self._pending += json_lines
        if len(self._pending) >= _FRAME_BYTES:
            self._end_frame()

    def finish(self) -> bytes:
        if self._pending:
            self._end_frame()
        return self._frames.getvalue()

    def _end_frame(self) -> None:
        self._frames.write(self._compressor.compress(self._pending))
        self._pending.clear()


def lines(file: BinaryIO) -> Iterator[bytes]:
    """Raises ZstdError at the end of a damaged frame, whose lines may be wrong."""
    return iter(BufferedReader(_Stream(file)))


def check(file: BinaryIO) -> None:
    """Raises ZstdError unless every frame is sound."""
    for _ in _blocks(file):
        pass


def intact_lines(data: bytes) -> Iterator[bytes]:
    """From every frame that passes its checksum, wherever it lies, and from one that is cut."""
    decompressor, view = zstandard.ZstdDecompressor(), memoryview(data)
    start = data.find(zstandard.FRAME_HEADER)
    while start >= 0:
        frame, text, at = decompressor.decompressobj(), bytearray(), start
        try:
            while at < len(data) and not frame.eof:
                text += frame.decompress(view[at : at + _BLOCK_BYTES])
                at = min(at + _BLOCK_BYTES, len(data))
        except zstandard.ZstdError:
            text.clear()
        yield from map(bytes, text.split(b"\n")[:-1])
        end = at - len(frame.unused_data) if frame.eof else start + 1
        start = data.find(zstandard.FRAME_HEADER, end)


class _Stream(RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._blocks = _blocks(file)
        self._pending = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._pending = self._pending or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._pending))
        buffer[:size], self._pending = self._pending[:size], self._pending[size:]
        return size


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    """Unlike zstandard's own reader, this notices a file that ends in the middle of a frame."""
    decompressor, frame = zstandard.ZstdDecompressor(), None
    data = b""
    while data := data or file.read(_BLOCK_BYTES):
        frame = frame or decompressor.decompressobj()
        if block := frame.decompress(data):
            yield block
        data, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
    if frame:
        raise zstandard.ZstdError("the last frame is cut short")
