"""Writes a seeded multi-file GPU program in C, as FOLDER/part0.c and so on."""
import argparse
import pathlib
import random

# Return type, parameters, and arguments for a call. Each has a type id of its own.
SIGNATURES = [
    ("int", "int x", "x + 1"),
    ("int", "int x, long y", "x + 2, 7"),
    ("int", "int x, int y, int z", "x + 3, 1, 2"),
]


class Function:
    def __init__(self, index, rng, options):
        self.index = index
        self.name = f"f{index}"
        self.part = rng.randrange(options.parts)
        self.signature = rng.randrange(len(SIGNATURES))
        self.is_static = rng.random() < 0.2
        self.is_target = options.indirect and rng.random() < 0.2

    def head(self):
        result, parameters, _ = SIGNATURES[self.signature]
        storage = "static __attribute__((noinline))" if self.is_static else ""
        return f"{storage} {result} {self.name}({parameters})"


def registers(rng, options):
    clobbers = [f'"v{rng.randrange(2, options.vgprs)}"', f'"s{rng.randrange(36, 90)}"']
    if options.agprs and rng.random() < 0.3:
        clobbers.append(f'"a{rng.randrange(40)}"')
    writes = {"v": "v_mov_b32", "s": "s_mov_b32", "a": "v_accvgpr_write_b32"}
    code = "".join(f"{writes[name[1]]} {name[1:-1]}, 0\\n" for name in clobbers)
    return f'__asm__ volatile("{code}" ::: {", ".join(clobbers)});'


class Variable:
    """An array in LDS. Each use leaves its number, alignment and size beside its address."""

    def __init__(self, index, rng):
        self.index = index
        self.name = f"lds{index}"
        self.log_alignment = rng.randrange(7)
        self.size = rng.randrange(1, 900)

    def declaration(self, is_definition):
        attributes = f"address_space(3), aligned({1 << self.log_alignment})"
        attributes += ", loader_uninitialized" if is_definition else ""
        storage = "" if is_definition else "extern "
        return f"{storage}__attribute__(({attributes})) char {self.name}[{self.size}];"

    def use(self):
        tag = 7 << 28 | self.index << 20 | self.log_alignment << 16 | self.size
        return (f'__asm__ volatile("s_cmp_eq_u32 %0, {tag:#x}" :: "s"({self.name}) : "scc"); '
                f"{self.name}[x] = x; x += {self.name}[x / 2];")


def body(part, candidates, rng, options):
    """The statements of a function in file `part` that may call `candidates`."""
    lines = [registers(rng, options)]
    if options.variables and rng.random() < 0.6:
        lines.append(rng.choice(options.variables).use())
    if rng.random() < 0.6:
        lines.append(f"volatile int frame[{rng.randrange(1, 90)}]; frame[x] = x; x = frame[0];")
    visible = [f for f in candidates if not f.is_static or f.part == part]
    for callee in rng.sample(visible, min(len(visible), rng.randrange(4))):
        lines.append(f"if (x) x += {callee.name}({SIGNATURES[callee.signature][2]});")
    targets = [f for f in candidates if f.is_target]
    if targets and rng.random() < 0.25:
        target = rng.choice(targets)
        lines.append(f"x += pointer_{target.name}({SIGNATURES[target.signature][2]});")
    return "\n    ".join(lines)


def pointer(function):
    result, parameters, _ = SIGNATURES[function.signature]
    return f"{result} (*volatile pointer_{function.name})({parameters})"


def write_part(part, functions, rng, options):
    lines = [f"{f.head()};" for f in functions if not f.is_static or f.part == part]
    lines += [f"extern {pointer(f)};" for f in functions if f.is_target]
    lines += [v.declaration(v.index % options.parts == part) for v in options.variables]
    for function in (f for f in functions if f.part == part):
        may_recurse = options.recursion and rng.random() < 0.3
        candidates = functions if may_recurse else functions[function.index + 1:]
        lines.append(f"__attribute__((noinline)) {function.head()}\n{{\n    "
                     f"{body(part, candidates, rng, options)}\n    return x + 1;\n}}")
        if function.is_target:
            lines.append(f"{pointer(function)} = {function.name};")
    for kernel in range(part, options.kernels, options.parts):
        lines.append("__attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, 64)))\n"
                     f"void k{kernel}(int *out, int x)\n{{\n    "
                     f"{body(part, functions, rng, options)}\n    *out = x;\n}}")
    (options.folder / f"part{part}.c").write_text("\n".join(lines) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--parts", type=int, default=3)
    parser.add_argument("--functions", type=int, default=14)
    parser.add_argument("--kernels", type=int, default=6)
    parser.add_argument("--vgprs", type=int, default=120, help="the most that a function uses")
    parser.add_argument("--agprs", action="store_true")
    parser.add_argument("--indirect", action="store_true")
    parser.add_argument("--recursion", action="store_true")
    parser.add_argument("--lds", type=int, default=0, help="the number of shared LDS variables")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    functions = [Function(index, rng, options) for index in range(options.functions)]
    options.variables = [Variable(index, rng) for index in range(options.lds)]
    options.folder.mkdir(parents=True, exist_ok=True)
    for part in range(options.parts):
        write_part(part, functions, rng, options)


main()
