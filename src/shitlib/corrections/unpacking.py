"""The content of a file, block by block, however it is compressed."""

import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import indexed_bzip2

from shitlib import decoding
from shitlib.corpus.reading import LARGEST
from shitlib.errors import ShitlibError

BLOCK = 2**18
ENDINGS = (".bz2", ".gz", ".xz", ".7z")
_OPENERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
}
_BZIP2 = re.compile(b"BZh[1-9]")
_SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c"


def kind(path: Path) -> str:
    """The ending that tells the format: `.tsv` for `a.tsv.xz`."""
    return (Path(path.stem) if path.suffix.lower() in ENDINGS else path).suffix.lower()


def blocks(path: Path, advance: Callable[[int], object] | None = None) -> Generator[bytes, None, None]:
    """The unpacked bytes. `advance` learns how many more of the file's own bytes were read."""
    with path.open("rb") as file:
        done = 0
        try:
            for block, position in _unpacked(file):
                if advance:
                    advance(position - done)
                    done = position
                yield block
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise ShitlibError("It is cut off or damaged; download it again.") from error


def start(path: Path) -> bytes:
    return next(blocks(path), b"")


def opening(path: Path) -> bytes:
    """How a text begins, as far as that is ASCII, whatever its encoding."""
    return start(path)[:4096].translate(None, b"\0\xef\xbb\xbf\xfe\xff").lstrip()


def text(path: Path) -> str:
    content = bytearray()
    for block in blocks(path):
        content += block
        if len(content) > LARGEST:
            raise ShitlibError(f"It holds more than {LARGEST >> 30} GB; split it, or save it as Parquet.")
    if not content:
        raise ShitlibError("It is empty.")
    decoded = decoding.decode(bytes(content))
    if "\0" in decoded[:4096]:
        raise ShitlibError("It is not a text file.")
    return decoded


def lines(path: Path) -> Iterator[str]:
    """The lines of a text too large to hold, decoded some thousands at a time."""
    if start(path).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # no byte marks a line's end
        yield from decoding.lines(text(path))
        return
    rest = bytearray()
    for block in blocks(path):
        whole, newline, begun = block.rpartition(b"\n")
        if newline:
            yield from decoding.lines(decoding.decode(bytes(rest + whole).removesuffix(b"\r")))
            rest.clear()
        rest += begun
        if len(rest) > LARGEST:
            raise ShitlibError(f"It has a line of more than {LARGEST >> 30} GB.")
    if rest:
        yield from decoding.lines(decoding.decode(bytes(rest)).removesuffix("\r"))


def _unpacked(file: io.BufferedReader) -> Iterator[tuple[bytes, int]]:
    """Blocks, each with the position reached in the file."""
    magic = file.peek(8)
    if magic.startswith(_SEVEN_ZIP):
        yield from ((block, file.tell()) for block in _seven_zip(file))
    elif _BZIP2.match(magic):
        yield from _bzip2(file)
    else:
        stream = next((opener(file) for mark, opener in _OPENERS.items() if magic.startswith(mark)), file)
        # Unlike `read`, this hands over what precedes a break before it fails.
        while block := stream.read1(BLOCK):
            yield block, file.tell()


def _bzip2(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """The standard library would take longer over a history dump than mining it does."""
    with indexed_bzip2.open(file, parallelization=1) as stream:
        while True:
            block = bytearray(BLOCK)
            try:
                size = stream.raw.readinto(block)
            except (RuntimeError, ValueError) as error:
                if preceding := bytes(block.rstrip(b"\0")):
                    yield preceding, stream.tell_compressed() // 8
                raise EOFError from error
            if not size:
                return
            yield bytes(memoryview(block)[:size]), stream.tell_compressed() // 8


def _seven_zip(file: BinaryIO) -> Iterator[bytes]:
    try:
        import py7zr
    except ImportError as error:
        raise ShitlibError("Reading 7z needs py7zr: pip install '.[corrections]' in a clone.") from error
    try:
        archive = py7zr.SevenZipFile(file)
        members = [member for member in archive.files if not member.emptystream]
        if len(members) != 1:
            raise ShitlibError(f"It holds {len(members)} files where one is expected; unpack it first.")
        streams = archive.header.main_streams
        packed = streams.packinfo
        decoder = streams.unpackinfo.folders[0].get_decompressor(packed.packsizes[0])
    except (py7zr.exceptions.ArchiveError, py7zr.exceptions.PasswordRequired) as error:
        raise ShitlibError("It is cut off, damaged or locked with a password.") from error
    file.seek(archive.afterheader + packed.packpos)
    left, nothing = members[0].uncompressed, io.BytesIO()
    # `extract` takes in packed bytes faster than a history dump uses them up, and so would pile them up.
    while left:
        size, position = min(left, BLOCK), file.tell()
        block = decoder.decompress(nothing, size) or decoder.decompress(file, size)
        if not block and file.tell() == position:
            raise EOFError
        left -= len(block)
        yield bytes(block)
    if members[0].crc32 not in (None, decoder.digest):
        raise lzma.LZMAError
