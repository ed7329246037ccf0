"""Scrambles the debug sections of FIRST: the findings must stay. damage_debug.py FIRST OTHER..."""
import json
import random
import subprocess
import sys

path, *others = sys.argv[1:]
sound = open(path, "rb").read()
sections = [entry["Section"] for entry in json.loads(subprocess.check_output(
    ["llvm-readobj", "--elf-output-style=JSON", "--sections", path]))[0]["Sections"]]
debug = [s for s in sections if s["Name"]["Name"].startswith(".debug_") and s["Size"]]


def check(data):
    with open("damaged.o", "wb") as file:
        file.write(data)
    run = subprocess.run(["wavecheck", "--format=json", "damaged.o", *others], capture_output=True)
    assert run.returncode == 1 and not run.stderr, run
    findings = json.loads(run.stdout)["findings"]
    return [(f["rule"], f["message"]) for f in findings], "location" in findings[0]


expected, is_located = check(sound)
assert is_located
rng = random.Random(1)
lost = 0
for _ in range(60):
    data = bytearray(sound)
    for section in rng.choices(debug, k=6):
        data[section["Offset"] + rng.randrange(section["Size"])] = rng.randrange(256)
    findings, is_located = check(data)
    assert findings == expected
    lost += not is_located
assert lost, "the damage never reached what is read"
