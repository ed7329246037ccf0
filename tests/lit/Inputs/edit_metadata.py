"""Copies a relocatable with its one metadata note changed: edit_metadata.py IN OUT STATEMENT

The statement is Python, with the note as `note`, its first kernel as `kernel`, and that kernel's
arguments as `args`. LLVM's assembler would refuse most of the results.
"""
import json
import struct
import subprocess
import sys


def pack(value):
    if isinstance(value, bool):
        return bytes([0xc2 + value])
    if isinstance(value, int):
        return struct.pack(">Bq" if value < 0 else ">BQ", 0xd3 if value < 0 else 0xcf, value)
    if isinstance(value, str):
        return struct.pack(">BH", 0xda, len(value)) + value.encode()
    if isinstance(value, list):
        return struct.pack(">BH", 0xdc, len(value)) + b"".join(map(pack, value))
    return struct.pack(">BH", 0xde, len(value)) + b"".join(
        pack(key) + pack(item) for key, item in value.items())


def main(source, destination, statement):
    dump = subprocess.run(["wavecheck", "--print-amd-metadata", "--format=json", source],
                          stdout=subprocess.PIPE).stdout
    note, = [entry["metadata"] for entry in json.loads(dump)["units"][0]["objects"][0]["notes"]
             if "metadata" in entry]
    kernel = (note.get("amdhsa.kernels") or [{}])[0]
    exec(statement, {"note": note, "kernel": kernel, "args": kernel.get(".args")})
    contents = pack(note)
    record = struct.pack("<III8s", 7, len(contents), 32, b"AMDGPU") + contents
    record += bytes(-len(record) % 4)

    # The new note goes at the end of the file, and the section's header is pointed at it.
    with open(source, "rb") as file:
        data = bytearray(file.read())
    data += bytes(-len(data) % 4)
    table, count = struct.unpack_from("<Q12xH", data, 0x28)
    header, = [table + 64 * i for i in range(count) if data[table + 64 * i + 4] == 7]
    struct.pack_into("<QQ", data, header + 24, len(data), len(record))
    with open(destination, "wb") as file:
        file.write(data + record)


main(*sys.argv[1:])
