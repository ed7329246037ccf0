"""Writes the containers that no installed tool can: pack.py FORM OUT ARGUMENT...

bundle ID=FILE[@OFFSET]...         a plain bundle; a bare target id gets HIP's kind and triple
ccob VERSION METHOD FILE [SIZE]    FILE compressed, declaring SIZE if given
binary ID=FILE...                  one offload binary of version 2
kpack SCHEME KEY=TARGET=FILE...    a kpack archive
kpack-ref NAME PATH...             the contents of .rocm_kpack_ref
nest DEPTH WIDTH FILE              bundles in bundles, with WIDTH entries for the same bytes
"""
import hashlib
import struct
import subprocess
import sys
import zlib

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"


def read(path):
    with open(path, "rb") as file:
        return file.read()


def zstd(data):
    command = ["zstd", "-q", "--no-check", f"--stream-size={len(data)}"]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def msgpack(value):
    if isinstance(value, int):
        return struct.pack(">BQ", 0xcf, value)
    if isinstance(value, str):
        return struct.pack(">BH", 0xda, len(value.encode())) + value.encode()
    if isinstance(value, dict):
        pairs = (msgpack(key) + msgpack(item) for key, item in value.items())
        return struct.pack(">BH", 0xde, len(value)) + b"".join(pairs)
    return struct.pack(">BH", 0xdc, len(value)) + b"".join(map(msgpack, value))


def bundle_header(entries):
    rows = (struct.pack("<3Q", offset, size, len(name)) + name for name, offset, size in entries)
    return MAGIC + struct.pack("<Q", len(entries)) + b"".join(rows)


def bundle(out, *arguments):
    entries, end = [], 4096
    for argument in arguments:
        name, _, source = argument.partition("=")
        path, _, offset = source.partition("@")
        name = name if "amd" in name or "gfx" not in name else f"hipv4-amdgcn-amd-amdhsa--{name}"
        out.seek(int(offset or "0", 0) or end)
        entries.append((name.encode(), out.tell(), out.write(read(path))))
        end = out.tell()
    out.seek(0)
    out.write(bundle_header(entries))


def ccob(out, version, method, path, size=None):
    data = read(path)
    stream = zstd(data) if method == "zstd" else zlib.compress(data)
    size = int(size, 0) if size else len(data)
    sizes = {"1": lambda: struct.pack("<I", size),
             "2": lambda: struct.pack("<2I", 24 + len(stream), size),
             "3": lambda: struct.pack("<2Q", 32 + len(stream), size)}[version]()
    out.write(b"CCOB" + struct.pack("<2H", int(version), method == "zstd") + sizes)
    out.write(hashlib.md5(data).digest()[:8] + stream)


def binary(out, *arguments):
    start = 32 + 40 * len(arguments)
    entries, rest = b"", bytearray()

    def add(data):
        rest.extend(data)
        return start + len(rest) - len(data)

    for argument in arguments:
        arch, path = argument.split("=")
        strings = b"".join(
            struct.pack("<3Q", add(key + b"\0"), add(value), len(value))
            for key, value in ((b"triple", b"amdgcn-amd-amdhsa"), (b"arch", arch.encode())))
        image = read(path)
        entries += struct.pack("<2HI4Q", 1, 4, 0, add(strings), 2, add(image), len(image))
    out.write(b"\x10\xff\x10\xad" + struct.pack("<I3Q", 2, start + len(rest), 32, len(arguments)))
    out.write(entries + rest)


def kpack(out, scheme, *arguments):
    toc, blobs = {}, []
    area = b"" if scheme == "none" else struct.pack("<I", len(arguments))
    for ordinal, argument in enumerate(arguments):
        key, target, path = argument.split("=")
        data = read(path)
        fields = toc.setdefault(key, {})[target] = {"type": "hsaco", "ordinal": ordinal}
        if ordinal % 2 == 0:
            fields["original_size"] = len(data)
        blobs.append({"offset": 64 + len(area), "size": len(data)})
        area += data if scheme == "none" else struct.pack("<I", len(zstd(data))) + zstd(data)
    places = {"blobs": blobs} if scheme == "none" else {"zstd_offset": 64, "zstd_size": len(area)}
    out.write(struct.pack("<4sIQ", b"KPAK", 1, 64 + len(area)).ljust(64, b"\0") + area)
    out.write(msgpack({"toc": toc, "compression_scheme": scheme, **places}))


def kpack_ref(out, name, *paths):
    out.write(msgpack({"kernel_name": name, "kpack_search_paths": paths}))


def nest(out, depth, width, path):
    data = read(path)
    for _ in range(int(depth)):
        start = len(bundle_header([(b"inner", 0, 0)] * int(width)))
        data = bundle_header([(b"inner", start, len(data))] * int(width)) + data
    out.write(data)


with open(sys.argv[2], "wb") as output:
    globals()[sys.argv[1].replace("-", "_")](output, *sys.argv[3:])
