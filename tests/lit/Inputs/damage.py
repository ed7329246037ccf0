"""Copies an ELF64 file with some bytes changed: damage.py IN OUT EDIT...

An edit is PLACE[+OFFSET][:WIDTH]=VALUE, or |=, &= or += in place of =. PLACE is a section's
name (its contents), "header(NAME)" (its section header), "symbol(NAME)" (the bytes at that symbol)
or "file". WIDTH is in bytes, and 1 by default.
"""
import operator
import re
import struct
import sys


def string_at(data, offset):
    return data[offset:data.index(0, offset)].decode(errors="replace")


def find_places(data):
    table, = struct.unpack_from("<Q", data, 0x28)
    count, names = struct.unpack_from("<HH", data, 0x3c)
    sections = [struct.unpack_from("<IIQQQQII", data, table + 64 * i) for i in range(count)]
    places = {}
    for index, (name, kind, _, _, offset, size, link, _) in enumerate(sections):
        name = string_at(data, sections[names][4] + name)
        places.setdefault(name, offset)
        places.setdefault(f"header({name})", table + 64 * index)
        for entry in range(offset, offset + size, 24) if kind == 2 else ():
            symbol, _, _, home, value = struct.unpack_from("<IBBHQ", data, entry)
            if 0 < home < count:
                key = f"symbol({string_at(data, sections[link][4] + symbol)})"
                places[key] = sections[home][4] + value - sections[home][3]
    return places


def main(source, destination, *edits):
    with open(source, "rb") as file:
        data = bytearray(file.read())
    places = {**(find_places(data) if data.startswith(b"\x7fELF") else {}), "file": 0}
    operations = {"": lambda _, new: new, "|": operator.or_, "&": operator.and_, "+": operator.add}
    for edit in edits:
        place, offset, width, how, value = re.fullmatch(
            r"([^+:|&=]+)(?:\+(\w+))?(?::(\d+))?([|&+]?)=(-?\w+)", edit).groups()
        start, width = places[place] + int(offset or "0", 0), int(width or "1")
        old = int.from_bytes(data[start:start + width], "little")
        new = operations[how](old, int(value, 0)) % (1 << 8 * width)
        data[start:start + width] = new.to_bytes(width, "little")
    with open(destination, "wb") as file:
        file.write(data)


main(*sys.argv[1:])
