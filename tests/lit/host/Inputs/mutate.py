"""mutate.py [--strip] ROUNDS FILE...: wavecheck ends in good order on seeded host damage.

With --strip, each file has lost its section table too.
"""
import random
import struct
import subprocess
import sys


def host_ranges(data):
    """The section table, and the sections that are not device code."""
    table, = struct.unpack_from("<Q", data, 0x28)
    count, = struct.unpack_from("<H", data, 0x3c)
    sections = [struct.unpack_from("<4xI16xQQ", data, table + 64 * i) for i in range(count)]
    return [(table, 64 * count)] * 4 + [
        (offset, size) for kind, offset, size in sections
        if kind != 8 and size and not data.startswith(b"__CLANG_OFFLOAD", offset)]


def main(strips, rounds, *paths):
    generator = random.Random(1)
    for path in paths:
        with open(path, "rb") as file:
            sound = file.read()
        ranges = host_ranges(sound)
        if strips:
            ranges[:4] = [(64, 56 * struct.unpack_from("<H", sound, 0x38)[0])] * 4
            sound = sound[:0x28] + bytes(8) + sound[0x30:0x3c] + bytes(4) + sound[0x40:]
        for number in range(int(rounds)):
            data = bytearray(sound)
            for offset, size in generator.choices(ranges, k=generator.randint(1, 6)):
                data[offset + generator.randrange(size)] = generator.choice(
                    [0, 1, 0x7f, 0x80, 0xff, generator.randrange(256)])
            with open("mutant", "wb") as file:
                file.write(data)
            run = subprocess.run(["wavecheck", "--print-amd-layout", "mutant"],
                                 capture_output=True, timeout=60)
            if run.returncode not in (0, 1, 2):
                sys.exit(f"{path}, round {number}: status {run.returncode}\n{run.stderr.decode()}")


main("--strip" in sys.argv, *(word for word in sys.argv[1:] if word != "--strip"))
