"""Compares `declared` in a JSON report with `llvm-readelf --notes`: REPORT.json NOTES.txt."""
import collections
import json
import re
import sys

KEYS = {"vgpr": "vgpr_count", "agpr": "agpr_count", "sgpr": "sgpr_count",
        "stack": "private_segment_fixed_size", "lds": "group_segment_fixed_size"}


def read_notes(path):
    kernels = []
    with open(path) as file:
        for line in file:
            match = re.match(r"  ([- ]) \.(\w+): *(.*)", line)
            if match and match[1] == "-":
                kernels.append({})
            if match:
                kernels[-1][match[2]] = match[3].strip("'")
    return collections.Counter(
        (kernel["symbol"], kernel.get("uses_dynamic_stack") == "true",
         *(int(kernel.get(key, 0)) for key in KEYS.values())) for kernel in kernels)


def read_report(path):
    with open(path) as file:
        units = json.load(file)["units"]
    return collections.Counter(
        (kernel["name"] + ".kd", kernel["declared"]["dynamic_stack"],
         *(kernel["declared"][key] for key in KEYS))
        for unit in units for kernel in unit["kernels"])


ours, theirs = read_report(sys.argv[1]), read_notes(sys.argv[2])
assert ours == theirs, (list(ours - theirs)[:3], list(theirs - ours)[:3])
print(sum(ours.values()), "kernels agree")
