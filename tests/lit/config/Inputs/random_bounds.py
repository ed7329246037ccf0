"""Stated depths and targets against a search of every chain: random_bounds.py ASSEMBLER..."""
import functools
import json
import random
import subprocess
import sys

rng = random.Random(7)
source = ['.include "macros.s"']
config = {"recursion": [], "indirect-calls": []}
expected = {}


class Endless(Exception):
    pass


def deepest(frames, callees, depths, root):
    on_chain = set()

    @functools.cache
    def visit(function, counts):
        if function in depths:
            if counts.count(function) == depths[function]:
                return 0
            counts = tuple(sorted((*counts, function)))
        if (function, counts) in on_chain:
            raise Endless
        on_chain.add((function, counts))
        below = max((visit(callee, counts) for callee in callees[function]), default=0)
        on_chain.remove((function, counts))
        return frames[function] + below

    try:
        return visit(root, ())
    except Endless:
        return None


for program in range(300):
    names = [f"p{program}_{i}" for i in range(rng.randint(1, 5))]
    frames = {name: 16 * rng.randint(1, 20) for name in names}
    depths = {name: rng.randint(1, 4) for name in names if rng.random() < 0.6}
    callees = {}
    for name in names:
        direct = [other for other in names if rng.random() < 0.2]
        stated = [other for other in names if rng.random() < 0.15]
        callees[name] = direct + stated
        source.append(f'function {name}, frame={frames[name]}, calls="{", ".join(direct)}"'
                      + (", indirect=t" if stated else ""))
        if stated:
            config["indirect-calls"].append({"caller": name, "targets": stated})
    config["recursion"] += [{"function": name, "depth": depth} for name, depth in depths.items()]
    source.append(f"kernel k{program}, dynamic=1, calls={names[0]}")
    expected[f"k{program}"] = deepest(frames, callees, depths, names[0])

# A kernel and a function share one entry, so the kernel enters the cycle at its junction.
source += ["function j_self, frame=160, indirect=t", "function j_leaf, frame=32",
           "kernel j_kernel, dynamic=1, indirect=t"]
config["indirect-calls"].append({"caller": "j_[ks]e*", "targets": ["j_self", "j_leaf"]})
config["recursion"].append({"function": "j_self", "depth": 3})
expected["j_kernel"] = 3 * 160 + 32

with open("random.yaml", "w") as file:
    json.dump(config, file)
subprocess.run([*sys.argv[1:], "-o", "random.o"], input="\n".join(source) + "\n", text=True,
               check=True)
report = subprocess.run(["wavecheck", "--config=random.yaml", "--link", "--format=json",
                         "random.o"], capture_output=True).stdout
needs = {k["name"]: k["needed"]["stack"] for k in json.loads(report)["units"][0]["kernels"]}
for name, most in expected.items():
    bound = needs[name]["at_most"]
    assert (bound is None) == (most is None), (name, most, needs[name])
    assert most is None or needs[name]["at_least"] <= most <= bound, (name, most, needs[name])
assert 10 < sum(most is None for most in expected.values()) < 200
