"""Puts hand-written machine code into a bundle, for tests of what loads it."""

import json
import struct
import zlib
from pathlib import Path
from typing import Any

HEADER = struct.Struct("<8sIIQQ")


def index_of(bundle: Path) -> Any:
    data = bundle.read_bytes()
    return json.loads(data[HEADER.size :][: HEADER.unpack_from(data)[3]])


def replace_code(bundle: Path, code: bytes) -> None:
    """Gives every program this code."""
    magic, version, *_ = HEADER.unpack_from(bundle.read_bytes())
    programs = [program | {"code_size": len(code)} for program in index_of(bundle)]
    index, codes = json.dumps(programs).encode(), code * len(programs)
    summed = struct.pack("<QQ", len(index), len(codes)) + index + codes
    bundle.write_bytes(magic + struct.pack("<II", version, zlib.crc32(summed)) + summed)
