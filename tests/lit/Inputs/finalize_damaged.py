"""Finalizes seeded, damaged copies of each file beside the others: finalize_damaged.py RUNS FILE...

A run may refuse, and then writes nothing. What it accepts must be final, and have no error.
"""
import collections
import filecmp
import pathlib
import random
import shutil
import subprocess
import sys


def wavecheck(*arguments):
    done = subprocess.run(["wavecheck", *arguments], capture_output=True, timeout=60)
    assert done.returncode in (0, 1, 2), (done.returncode, done.stderr)
    return done.returncode


def main(runs, *names):
    outcomes = collections.Counter()
    pathlib.Path("in").mkdir(exist_ok=True)
    for seed in range(int(runs)):
        rng = random.Random(seed)
        victim = rng.choice(names)
        for name in names:
            data = bytearray(pathlib.Path(name).read_bytes())
            for _ in range(rng.randrange(1, 4) if name == victim else 0):
                data[rng.randrange(len(data))] = rng.choice([0, 1, 0x80, 0xff, rng.randrange(256)])
            pathlib.Path("in", name).write_bytes(data)
        for folder in ("once", "twice"):
            shutil.rmtree(folder, ignore_errors=True)
        status = wavecheck("finalize", "-o", "once", *(f"in/{name}" for name in names))
        outcomes[status] += 1
        assert pathlib.Path("once").exists() == (status == 0), seed
        if status == 0:
            copies = [f"once/{name}" for name in names]
            assert wavecheck("finalize", "-o", "twice", *copies) == 0, seed
            assert all(filecmp.cmp(f"once/{name}", f"twice/{name}", False) for name in names), seed
    print(f"{outcomes[0]} accepted, {outcomes[1]} refused")


main(*sys.argv[1:])
