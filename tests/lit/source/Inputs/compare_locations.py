"""Holds source_dump to llvm-symbolizer: compare_locations.py SOURCE_DUMP LEAST_DEPTH FILE..."""
import json
import os
import subprocess
import sys


def compare(dump, path):
    rows = [line.split("\t") for line in
            subprocess.check_output([dump, path], text=True).splitlines()]
    answers = subprocess.check_output(
        ["llvm-symbolizer", "--output-style=JSON", "--functions=short", "--obj", path],
        input="".join(row[0] + "\n" for row in rows), text=True).splitlines()
    assert len(answers) == len(rows)
    deepest = 0
    for (address, *fields), answer in zip(rows, answers):
        frames = json.loads(answer)["Symbol"]
        # The padding between functions has a line, but no function.
        if not frames[0]["Line"] or not frames[-1]["FunctionName"]:
            continue
        ours = [fields[i:i + 4] for i in range(0, len(fields), 4)]
        assert len(ours) == len(frames), (path, address, ours, frames)
        for (function, file, line, column), frame in zip(ours, frames):
            same = (int(line), int(column)) == (frame["Line"], frame["Column"])
            same &= os.path.normpath(frame["FileName"]).endswith(os.path.normpath(file))
            # With no entry for a function, llvm-symbolizer falls back on its symbol.
            same &= function == frame["FunctionName"] or (not function and len(ours) == 1)
            assert same, (path, address, ours, frames)
        deepest = max(deepest, len(ours))
    return deepest


for path in sys.argv[3:]:
    depth = compare(sys.argv[1], path)
    assert depth >= int(sys.argv[2]), f"{path}: only {depth} frames deep"
