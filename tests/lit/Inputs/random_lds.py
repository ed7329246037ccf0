"""Checks the LDS layout of a seeded random program: random_lds.py SEED SCRATCH ASSEMBLER...

The reference follows spec/lds.md with plain sets and one mark for each kernel.
"""
import json
import random
import subprocess
import sys


def reach(start, calls):
    seen, todo = {start}, [start]
    while todo:
        fresh = set(calls[todo.pop()]) - seen
        seen |= fresh
        todo += fresh
    return seen


def lay_out(variables, users, marks):
    offsets, spare = {}, 0
    static = [v for v in variables if variables[v][0]]
    for v in sorted(static, key=lambda v: (-len(users[v]), -variables[v][1], -variables[v][0], v)):
        size, alignment = variables[v]
        offsets[v] = -(-max((marks[k] for k in users[v]), default=spare) // alignment) * alignment
        marks.update(dict.fromkeys(users[v], offsets[v] + size))
        spare = spare if users[v] else offsets[v] + size
    sharing = {v: [w for w in variables if w not in static and users[v] & users[w]]
               for v in variables if v not in static}
    for v in sharing:
        group = reach(v, sharing)
        kernels = set().union(*(users[w] for w in group))
        alignment = max(variables[w][1] for w in group)
        offsets[v] = -(-max((marks[k] for k in kernels), default=0) // alignment) * alignment
        marks.update(dict.fromkeys(kernels, offsets[v]))
    return offsets


def main(seed, scratch, *assembler):
    rng = random.Random(int(seed))
    variables = {f"lds{i}": (rng.choice([0, 1, 4, 6, 16, 40, 40]), 2 ** rng.randrange(6))
                 for i in range(40)}
    functions = [f"f{i}" for i in range(60)]
    fixed = {f"k{i}": rng.choice([0, 0, 0, 12]) for i in range(rng.choice([5, 70, 150]))}
    calls = {f: rng.sample(functions, rng.choice([0, 1, 1, 2])) for f in [*functions, *fixed]}
    uses = {f: rng.sample(sorted(variables), rng.choice([0, 0, 1, 2])) for f in calls}
    lines = ['.include "lds.s"']
    lines += [f"variable {v}, {size}, {align}" for v, (size, align) in variables.items()]
    for f, callees in calls.items():
        head = f"kernel {f}, lds={fixed[f]}" if f in fixed else f"function {f}"
        lines.append(head + (f', calls="{", ".join(callees)}"' if callees else ""))
        lines += [f"uses {v}" for v in uses[f]]
    subprocess.run([*assembler, "--defsym", "INFO=1", "-o", scratch], check=True, text=True,
                   input="\n".join(lines) + "\n")
    unit, = json.loads(subprocess.run(
        ["wavecheck", "--link", "--linker-finalizes", "--format=json", "--print-amd-lds", scratch],
        check=True, stdout=subprocess.PIPE).stdout)["units"]

    reached = {k: {v for f in reach(k, calls) for v in uses[f]} for k in fixed}
    users = {v: {k for k in fixed if v in reached[k]} for v in variables}
    marks = dict(fixed)
    offsets = lay_out(variables, users, marks)
    assert {v["name"]: v["offset"] for v in unit["lds"]["variables"]} == offsets
    assert {k["name"]: k["size"] for k in unit["lds"]["kernels"]} == marks
    for kernel in unit["kernels"]:
        name, end = kernel["name"], fixed[kernel["name"]]
        for v in sorted(reached[name], key=lambda v: (offsets[v], not variables[v][0])):
            assert offsets[v] >= end and (variables[v][0] or offsets[v] == marks[name]), (name, v)
            end = offsets[v] + variables[v][0]
        assert kernel["needed"]["lds"]["at_least"] == (end if reached[name] else 0), name


main(*sys.argv[1:])
