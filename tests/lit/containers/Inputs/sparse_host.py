"""sparse_host.py OUT OBJECT: a host library with two bundles, the second past 4 GiB."""
import struct
import sys

FAR = 5 << 30
NAMES = b"\0.hip_fatbin\0.shstrtab\0"
ID = b"hipv4-amdgcn-amd-amdhsa--gfx906"

with open(sys.argv[2], "rb") as source, open(sys.argv[1], "wb") as out:
    code = source.read()
    out.seek(4096)
    for offset in (FAR, 4096):
        start = out.tell()
        out.write(b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<4Q", 1, offset, len(code), len(ID)))
        out.write(ID)
        out.seek(start + offset)
        out.write(code)
    end = out.tell()
    out.write(NAMES)
    table = out.seek(-(-out.tell() // 8) * 8)
    out.write(bytes(64) + struct.pack("<2I4Q2I2Q", 1, 1, 0, 0, 4096, end - 4096, 0, 0, 4096, 0))
    out.write(struct.pack("<2I4Q2I2Q", 13, 3, 0, 0, end, len(NAMES), 0, 0, 1, 0))
    out.seek(0)
    out.write(struct.pack("<16s2HI3QI6H", b"\x7fELF\2\1\1", 3, 62, 1, 0, 0, table, 0, 64, 56, 0,
                          64, 3, 2))
