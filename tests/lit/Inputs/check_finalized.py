"""Holds a finalized link to the compiler's assembly, reading it with LLVM's tools alone.

check_finalized.py LINKED FILE.s...

Beside each FILE.s lie FILE.o, as compiled, and without object linking FILE.su.
"""
import itertools
import pathlib
import re
import subprocess
import sys

from check_against_directives import chains, read_directives


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def highest(bank, code):
    pairs = re.findall(rf"\b{bank}(\d+)\b|\b{bank}\[\d+:(\d+)\]", code)
    return max((int(single or last) + 1 for single, last in pairs), default=0)


def bodies(text):
    """Each function's instructions, without comments."""
    for name, code in re.findall(r"^(\w+): +; @\w+\n(.*?)^\.Lfunc_end", text, re.S | re.M):
        yield name, re.sub(r";.*", "", code)


def read_plain_assembly(paths):
    """The same as read_directives(), from the instructions and -fstack-usage."""
    functions, taken = {}, set()
    for path in map(pathlib.Path, paths):
        text = path.read_text()
        frames = dict(re.findall(r":(\w+)\t(\d+)", path.with_suffix(".su").read_text()))
        taken |= set(re.findall(r"\.quad\s+(f\d+)", text))
        for name, code in bodies(text):
            functions[name] = {
                "name": name, "vgprs": highest("v", code), "agprs": highest("a", code),
                "frame": int(frames[name]),
                "calls": set(re.findall(r"\b(f\d+)@", code)),
                "indirect": ["any"] if "pointer_" in code else [],
            }
    return functions, {"any": taken}


def read_metadata(*paths):
    entries = run("llvm-readelf", "--notes", *paths).split("\n  - .")[1:]
    keys = [dict(re.findall(r"^    \.(\w+): +(\S+)", "    ." + entry, re.M)) for entry in entries]
    return {entry["name"]: entry for entry in keys}


def read_descriptor(path, kernel):
    # Without a stop, llvm-objdump takes the padding that follows for part of the descriptor.
    start = int(re.search(rf"(\w+) \w {kernel}\.kd", run("llvm-nm", path)).group(1), 16)
    text = run("llvm-objdump", "-D", f"--disassemble-symbols={kernel}.kd",
               f"--stop-address={start + 64}", path)
    return {key: int(value) for key, value in re.findall(r"\.amdhsa_(\w+) (\d+)", text)}


def read_linked_code(path):
    # A small literal, as a relocation leaves it, prints as lit(0x10).
    text = re.sub(r"lit\((\w+)\)", r"\1", run("llvm-objdump", "-d", path))
    parts = re.split(r"^[0-9a-f]+ <(\w+)>:$", text, flags=re.M)
    return {name: re.sub(r"//.*", "", code) for name, code in zip(parts[1::2], parts[2::2])}


def lds_uses(code):
    """(variable, offset, size) for each tag that random_program.py left beside an address."""
    values = {}
    for operation, register, value in re.findall(
            r"(s_mov_b32|s_cmp_eq_u32) (s\d+), (0x[0-9a-f]+|\d+)\b", code):
        value = int(value, 0)
        if operation == "s_mov_b32":
            values[register] = value
        elif value >> 28 == 7:
            assert values[register] % (1 << (value >> 16 & 15)) == 0, "misaligned"
            yield value >> 20 & 255, values[register], value & 0xffff


def check_lds(reached, code, granted):
    uses = sorted({use for name in reached for use in lds_uses(code[name])})
    for first, second in itertools.combinations(uses, 2):
        assert first[0] != second[0], ("two addresses", first, second)
        assert first[1] + first[2] <= second[1] or second[1] + second[2] <= first[1], (
            "overlap", first, second)
    assert granted == max((offset + size for _, offset, size in uses), default=0), (granted, uses)
    return len(uses)


def round_up(value, block):
    return -(-value // block) * block


class Link:
    def __init__(self, path, assembly):
        self.path = path
        self.functions, self.types = read_directives(assembly)
        if not self.functions:
            self.functions, self.types = read_plain_assembly(assembly)
        self.objects = [pathlib.Path(file).with_suffix(".o") for file in assembly]
        self.code = read_linked_code(path)
        self.target = re.search(r"gfx\w+", run("llvm-readelf", "-h", path)).group()
        self.before = read_metadata(*self.objects)
        self.after = read_metadata(path)

    def callees(self, function):
        own = self.functions[function]
        return own["calls"].union(*(self.types[t] for t in own["indirect"]))

    def reach(self, roots):
        return {chain[-1] for root in roots for chain in chains(root, self.callees)}

    def check_registers(self, kernel, descriptor):
        reached = self.reach([kernel])
        if any(self.functions[function]["indirect"] for function in reached):
            reached |= self.reach(set().union(*self.types.values()))
        before, after = self.before[kernel], self.after[kernel]
        vgprs = max(self.functions[function]["vgprs"] for function in reached)
        agprs = max(int(before.get("agpr_count", 0)),
                    *(self.functions[function]["agprs"] for function in reached))
        total = max(vgprs, agprs)
        if "accum_offset" in descriptor:
            owner = next(o for o in self.objects if kernel in read_metadata(o))
            offset = max(round_up(vgprs, 4), read_descriptor(owner, kernel)["accum_offset"])
            assert descriptor["accum_offset"] == offset, (kernel, descriptor, offset)
            total = offset + agprs if agprs else vgprs
        total = max(total, int(before["vgpr_count"]))
        assert (int(after["vgpr_count"]), int(after.get("agpr_count", 0))) == (total, agprs), (
            kernel, after, total, agprs)
        block = 8 if "accum_offset" in descriptor or after["wavefront_size"] == "32" else 4
        assert descriptor["next_free_vgpr"] == round_up(total, block), (kernel, descriptor, total)

        sgprs = max(highest("s", self.code[self.functions[f]["name"]]) for f in reached)
        stated = int(after["sgpr_count"])
        assert sgprs <= stated <= max(sgprs + 6, int(before["sgpr_count"])), (kernel, sgprs, stated)
        if self.target.startswith("gfx9"):
            assert descriptor["next_free_sgpr"] == round_up(stated, 8), (kernel, descriptor)

    def check_stack(self, kernel, descriptor):
        found = list(chains(kernel, self.callees))
        recurses = any(self.callees(chain[-1]) & set(chain) for chain in found)
        worst = max(sum(self.functions[f]["frame"] for f in chain) for chain in found)
        worst = max(worst, int(self.before[kernel]["private_segment_fixed_size"]))
        after = self.after[kernel]
        granted = descriptor["private_segment_fixed_size"]
        assert granted == int(after["private_segment_fixed_size"]), kernel
        assert granted >= worst if recurses else granted == worst, (kernel, granted, worst)
        assert descriptor["uses_dynamic_stack"] == recurses, kernel
        assert after["uses_dynamic_stack"] == str(recurses).lower(), kernel
        switches = ("enable_private_segment", "system_sgpr_private_segment_wavefront_offset")
        assert any(map(descriptor.get, switches)) or not (granted or recurses), kernel
        return recurses


def main(path, *assembly):
    link = Link(path, assembly)
    recursive = variables = 0
    for kernel, metadata in link.after.items():
        descriptor = read_descriptor(path, kernel)
        link.check_registers(kernel, descriptor)
        recursive += link.check_stack(kernel, descriptor)
        granted = descriptor["group_segment_fixed_size"]
        assert granted == int(metadata["group_segment_fixed_size"]), kernel
        names = [link.functions[function]["name"] for function in link.reach([kernel])]
        variables = max(variables, check_lds(names, link.code, granted))
    print(f"{len(link.after)} kernels agree, {recursive} of them recursive, "
          f"with up to {variables} LDS variables")


main(*sys.argv[1:])
