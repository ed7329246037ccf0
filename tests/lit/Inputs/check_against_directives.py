"""Holds a JSON report to a brute-force reading of the compiler's own assembly.

check_against_directives.py REPORT.json FILE.s...
"""
import json
import re
import sys


def read_directives(paths):
    """Functions and type ids, by (file, name) for local functions and by name for the rest."""
    functions, types = {}, {}
    for path in paths:
        with open(path) as file:
            text = file.read()
        local = set(re.findall(r"\.type\s+(\w+),@function", text))
        local -= set(re.findall(r"\.(?:globl|weak)\s+(\w+)", text))

        def key(name):
            return (path, name) if name in local else name

        for name, scope in re.findall(r"\.amdgpu_info (\S+)\n(.*?)\.end_amdgpu_info", text, re.S):
            def values(directive):
                return re.findall(rf'\.amdgpu_{directive} "?([^"\s]+)', scope)

            for type_id in values("typeid"):
                types.setdefault(type_id, set()).add(key(name))
            if values("num_vgpr"):
                functions[key(name)] = {
                    "name": name,
                    "vgprs": int(values("num_vgpr")[0]),
                    "agprs": int((values("num_agpr") or [0])[0]),
                    "frame": int(values("private_segment_size")[0]),
                    "calls": {key(callee) for callee in values("call")},
                    "indirect": values("indirect_call"),
                }
    return functions, types


def chains(start, callees):
    """Every chain from `start` that repeats no function."""
    pending = [[start]]
    while pending:
        chain = pending.pop()
        yield chain
        pending += [chain + [callee] for callee in callees(chain[-1]) if callee not in chain]


def worst_case(kernel, functions, callees, is_unified):
    found = list(chains(kernel, callees))
    vgprs = max(functions[chain[-1]]["vgprs"] for chain in found)
    agprs = max(functions[chain[-1]]["agprs"] for chain in found)
    return {
        "vgpr": (vgprs + 3) // 4 * 4 + agprs if is_unified and agprs else max(vgprs, agprs),
        "agpr": agprs,
        "stack": max(sum(functions[f]["frame"] for f in chain) for chain in found),
        "recurses": any(callees(chain[-1]) & set(chain) for chain in found),
    }


def check_stack_chain(need, functions):
    """The printed chain must be real calls, repeat nothing, and add up to the figure."""
    by_name = {function["name"]: function for function in functions.values()}
    chain = need["chain"]
    for caller, callee in zip(chain, chain[1:]):
        assert callee in {functions[f]["name"] for f in by_name[caller]["calls"]}, chain
    assert len(set(chain)) == len(chain), chain
    assert sum(by_name[name]["frame"] for name in chain) == need["at_least"], need


def main(report, *assembly):
    functions, types = read_directives(assembly)

    def direct(function):
        return functions[function]["calls"]

    def possible(function):
        return direct(function).union(*(types[t] for t in functions[function]["indirect"]))

    with open(report) as file:
        unit, = json.load(file)["units"]
    is_unified = unit["target"].startswith(("gfx90a", "gfx94", "gfx95"))
    recursive = 0
    for kernel in unit["kernels"]:
        least = worst_case(kernel["name"], functions, direct, is_unified)
        most = worst_case(kernel["name"], functions, possible, is_unified)
        if most["recurses"]:
            most["stack"] = None
            recursive += 1
        for resource in ("vgpr", "agpr", "stack"):
            need = kernel["needed"][resource]
            assert (need["at_least"], need["at_most"]) == (least[resource], most[resource]), (
                kernel["name"], resource, need, least, most)
        check_stack_chain(kernel["needed"]["stack"], functions)
    print(f"{len(unit['kernels'])} kernels agree, {recursive} of them recursive")


if __name__ == "__main__":
    main(*sys.argv[1:])
