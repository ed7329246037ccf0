#!/usr/bin/env python3
"""Runs each awkward shape of input at two sizes, ten times apart, and prints the growth."""
import pathlib
import struct
from typing import Callable

import inputs
from inputs import NEXT, THIS
from measure import WAVECHECK, format_seconds, measure, prepare, print_heading, print_row

Shape = Callable[[pathlib.Path, int], None]


def copies(folder: pathlib.Path, source: str, count: int, closes: bool = False) -> None:
    template = inputs.assemble(source, folder)
    for part in range(count):
        inputs.write_copy(template, folder, part, (part + 1) % count if closes else part + 1)


def row_of_calls(folder: pathlib.Path, functions: int, closes: bool) -> None:
    callees = [f"f{THIS}_{i}" for i in range(1, 1000)] + [f"f{NEXT}_0"]
    source = "".join(f"function f{THIS}_{i}, frame=16, calls={callee}\n"
                     for i, callee in enumerate(callees))
    copies(folder, source, functions // 1000, closes)
    ends = f"function f{functions // 1000:06}_0\nkernel k, dynamic=1, calls=f000000_0\n"
    (folder / "ends.o").write_bytes(inputs.assemble(ends, folder))


def many_functions(folder: pathlib.Path, functions: int) -> None:
    for path in inputs.large_link(functions // 100):
        (folder / path.name).hardlink_to(path)


def indirect_calls(folder: pathlib.Path, callers: int) -> None:
    source = "".join(f"function t{THIS}_{i}\ntake_address t{THIS}_{i}\n"
                     f"kernel k{THIS}_{i}, indirect=v\n" for i in range(100))
    copies(folder, source, callers // 100)


def shared_lds(folder: pathlib.Path, kernels: int) -> None:
    """Each kernel reaches a variable of its own, and one that all share."""
    def user(name: str, variable: str, binding: str) -> str:
        return (f".amdgpu_lds {variable}, 16, 4\nbegin_code {name}, {binding}, 2\n.hidden {name}\n"
                f"v_mov_b32 v0, {variable}@abs32@lo\nds_write_b32 v0, v0\ns_setpc_b64 s[30:31]\n")

    source = user("common", "shared", "weak") + "".join(
        user(f"f{THIS}_{i}", f"v{THIS}_{i}", "globl") +
        f'kernel k{THIS}_{i}, lds=32, calls="common, f{THIS}_{i}"\n' for i in range(100))
    copies(folder, source, kernels // 100)


def fat_binary(folder: pathlib.Path, megabytes: int) -> None:
    """A sparse bundle with a code object at each megabyte."""
    code = inputs.small_objects()[0].read_bytes()
    name = b"hipv4-amdgcn-amd-amdhsa--gfx90a"
    with open(folder / "fat.o", "wb") as file:
        for start in range(0, megabytes << 20, 1 << 20):
            offset = (1 << 20) - len(code)
            file.write(b"__CLANG_OFFLOAD_BUNDLE__")
            file.write(struct.pack("<4Q", 1, offset, len(code), len(name)) + name)
            file.seek(start + offset)
            file.write(code)


def many_files(folder: pathlib.Path, files: int) -> None:
    copies(folder, f"kernel k{THIS}\n", files)


# The shape, its larger size, and the option that says how its files belong together.
SHAPES: dict[str, tuple[Shape, int, str]] = {
    "functions in a link": (many_functions, 1_000_000, "--link"),
    "functions in one chain": (lambda folder, n: row_of_calls(folder, n, False), 1_000_000,
                               "--link"),
    "functions in one cycle": (lambda folder, n: row_of_calls(folder, n, True), 100_000, "--link"),
    "indirect callers, and as many targets": (indirect_calls, 10_000, "--link"),
    "kernels that share LDS": (shared_lds, 10_000, "--link"),
    "MiB of fat binary": (fat_binary, 5_000, "--separate"),
    "files in a folder": (many_files, 100_000, "--separate"),
}


def main() -> None:
    prepare()
    print_heading("Input", "Time", "Peak memory", "At a tenth of the size", "Growth in time")
    for index, (name, (shape, size, option)) in enumerate(SHAPES.items()):
        small, large = (
            measure([WAVECHECK, option, inputs.cached(f"scale-{index}-{n}", lambda f: shape(f, n))])
            for n in (size // 10, size))
        print_row(f"{size:,} {name}", format_seconds(large.seconds), f"{large.megabytes:.0f} MB",
                  f"{format_seconds(small.seconds)}, {small.megabytes:.0f} MB",
                  f"{large.seconds / small.seconds:.1f}x")


if __name__ == "__main__":
    main()
