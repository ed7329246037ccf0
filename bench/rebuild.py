#!/usr/bin/env python3
"""Times the rebuild of a large program after an edit to one file: ld.wavecheck beside -flto."""
import pathlib
import random
import resource
import shutil
import statistics
import subprocess
import time

import inputs
from measure import WAVECHECK, Command, format_seconds, prepare, print_heading, print_row

FILES, FUNCTIONS, RUNS = 64, 20, 3
LINK = [word for word in inputs.COMPILE if word != "-nogpulib"]
LLD = f"--ld-path={shutil.which('ld.lld-22')}"

# How each build compiles and links.
BUILDS = {
    "`ld.wavecheck`": (["-fstack-size-section"], [f"--ld-path={WAVECHECK.parent}/ld.wavecheck"]),
    "`-flto`": (["-flto"], ["-flto", LLD]),
    "`ld.lld` alone, with wrong figures": (["-fstack-size-section"], [LLD]),
}


def function_source(name: str, callees: list[str], rng: random.Random) -> str:
    """A loop over a small private array, kept out of line so that LTO does not multiply it."""
    size = rng.randrange(4, 40)
    steps = "".join(f"        x = x * p[i + {rng.randrange(64)}] + a[(i + {step}) % {size}];\n"
                    for step in range(rng.randrange(2, 8)))
    calls = "".join(f"    if (x > {rng.random():.3f}f) x += {callee}(p + 1, n - 1);\n"
                    for callee in callees)
    return (f"__attribute__((noinline)) float {name}(float *p, int n)\n{{\n"
            f"    float a[{size}] = {{0}}, x = p[0];\n    for (int i = 0; i < n; i++) {{\n"
            f"{steps}        a[i % {size}] = x;\n    }}\n{calls}    return x;\n}}\n")


def part_source(part: int) -> str:
    """A kernel, and functions that each call the next one here and perhaps one in a later file."""
    rng = random.Random(part)
    names = [f"f{part}_{i}" for i in range(FUNCTIONS)]
    declarations, definitions = list(names), []
    for i, name in enumerate(names):
        callees = names[i + 1:i + 2]
        if part + 1 < FILES and rng.random() < 0.3:
            callees.append(f"f{rng.randrange(part + 1, FILES)}_{rng.randrange(FUNCTIONS)}")
        declarations += callees
        definitions.append(function_source(name, callees, rng))
    return ("".join(f"float {name}(float *, int);\n" for name in declarations) +
            "".join(definitions) +
            "__attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(1, 256)))\n"
            f"void k{part}(float *p, int n) {{ *p = {names[0]}(p, n); }}\n")


def first_build(flags: list[str]) -> pathlib.Path:
    def make(folder: pathlib.Path) -> None:
        for part in range(FILES):
            (folder / f"part{part}.c").write_text(part_source(part))
        inputs.run([*inputs.COMPILE, *flags, "-c", *sorted(folder.glob("*.c"))], folder)

    return inputs.cached(f"rebuild{flags[0]}", make)


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def median_seconds(command: Command, folder: pathlib.Path) -> tuple[float, float]:
    """Wall time, and processor time with that of the command's children."""
    walls, used = [], []
    for _ in range(RUNS):
        start, before = time.perf_counter(), processor_seconds()
        subprocess.run(command, cwd=folder, check=True)
        walls.append(time.perf_counter() - start)
        used.append(processor_seconds() - before)
    return statistics.median(walls), statistics.median(used)


def main() -> None:
    prepare()
    print(f"{FILES} files, {FILES * FUNCTIONS:,} functions and {FILES} kernels\n")
    print_heading("Build", "Compile one file", "Link", "Both", "Both, processor time")
    for name, (compile_flags, link_flags) in BUILDS.items():
        folder = first_build(compile_flags)
        compiling = median_seconds([*inputs.COMPILE, *compile_flags, "-c", "part0.c"], folder)
        linking = median_seconds([*LINK, *link_flags, *inputs.objects_in(folder)], folder)
        print_row(name, *map(format_seconds, (compiling[0], linking[0], compiling[0] + linking[0],
                                              compiling[1] + linking[1])))


if __name__ == "__main__":
    main()
