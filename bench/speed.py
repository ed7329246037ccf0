#!/usr/bin/env python3
"""Times every command and format beside its peer, and prints the ratios as a Markdown table."""
import argparse
import dataclasses
import pathlib
import subprocess
import tempfile
from typing import Iterator

import inputs
from measure import (WAVECHECK, Command, Result, format_seconds, measure, prepare, print_heading,
                     print_row)

FORMATS = ("json", "sarif", "markdown", "csv", "dot", "html")


@dataclasses.dataclass(frozen=True)
class Peer:
    name: str
    command: Command


@dataclasses.dataclass
class Case:
    name: str
    arguments: Command
    peer: Peer
    goal: str = ""


def readelf(objects: Command) -> Peer:
    return Peer("llvm-readelf --notes", ("llvm-readelf-22", "--notes", *objects))


def report_cases(name: str, files: Command, peer: Peer, scratch: pathlib.Path,
                 goals: dict[str, str]) -> Iterator[Case]:
    for form in FORMATS:
        yield Case(f"{name}, {form}", [f"--format={form}", *files], peer,
                   goals.get(form, goals.get("other", "")))
    yield Case(f"{name}, --print-amd-resources", ["--print-amd-resources", *files], peer)
    yield Case(f"{name}, why", ["why", goals["kernel"], *files], peer)
    saved = scratch / f"{name}.json"
    subprocess.run([WAVECHECK, "--format=json", "-o", saved, *files], check=False)
    if len(files) == 1:
        yield Case(f"{name}, diff", ["diff", *files, *files], peer, goals.get("other", ""))
    yield Case(f"{name}, diff of saved reports", ["diff", saved, saved], peer,
               goals.get("other", ""))


def library_cases(scratch: pathlib.Path) -> Iterator[Case]:
    sparse = inputs.library("librocsparse0", "librocsparse.so.0")
    objects = inputs.extracted(sparse)
    peer = readelf(objects)
    inputs.evict(sparse)
    subprocess.run(["cat", sparse], stdout=subprocess.DEVNULL, check=True)
    yield Case("librocsparse, cached in large pages", [sparse], peer, "25x")
    inputs.evict(sparse)
    yield Case("librocsparse", [sparse], peer, "25x")
    yield Case("librocsparse", [sparse], Peer("comgr", (inputs.comgr_walker(), *objects)), "4x")
    yield from report_cases("librocsparse", [sparse], peer, scratch,
                            {"json": "3x", "other": "1x", "kernel": "*csrmvn_adaptive*"})
    (scratch / "library").symlink_to(sparse)
    objdump = ("llvm-objdump-22", "--offloading", scratch / "library")
    yield Case("librocsparse, extract", ["extract", "-o", scratch / "extracted", sparse],
               Peer("llvm-objdump --offloading", objdump), "3x")
    rand = inputs.library("librocrand1", "librocrand.so.1")
    yield Case("librocrand", [rand], readelf(inputs.extracted(rand)))


def small_cases(scratch: pathlib.Path) -> Iterator[Case]:
    objects = inputs.small_objects()
    peer = readelf(objects[:1])
    yield Case("small object", objects[:1], peer, "5x")
    yield from report_cases("small object", objects[:1], peer, scratch, {"kernel": "blur"})
    yield Case("small link with a finding", objects, readelf(objects))


def link_cases(scratch: pathlib.Path) -> Iterator[Case]:
    links = {"compiled": inputs.large_link(), "tiny": inputs.small_function_link()}
    for kind, objects in links.items():
        lld = Peer("ld.lld", ("ld.lld-22", "-shared", *objects, "-o", scratch / "linked.so"))
        name = f"link of 100,000 {kind} functions"
        yield Case(name, objects, lld, "2x")
        yield Case(f"{name}, finalize", ["finalize", "-o", scratch / "out", *objects], lld)


def huge_cases(scratch: pathlib.Path) -> Iterator[Case]:
    huge = inputs.huge_code_object()
    yield Case("huge code object", [huge], Peer("wavecheck -j 1", (WAVECHECK, "-j1", huge)),
               "both cores")


GROUPS = {"library": library_cases, "small": small_cases, "link": link_cases, "huge": huge_cases}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; all by default")
    groups = parser.parse_args().groups or GROUPS
    prepare()
    peers: dict[Peer, Result] = {}
    print_heading("Work", "Time", "Peak memory", "Peer", "Its time", "Faster by", "Goal")
    with tempfile.TemporaryDirectory() as scratch:
        for case in (case for group in groups for case in GROUPS[group](pathlib.Path(scratch))):
            ours = measure([WAVECHECK, *case.arguments])
            if case.peer not in peers:
                peers[case.peer] = measure(case.peer.command)
            theirs = peers[case.peer]
            print_row(case.name, format_seconds(ours.seconds), f"{ours.megabytes:.0f} MB",
                      f"`{case.peer.name}`", format_seconds(theirs.seconds),
                      f"{theirs.seconds / ours.seconds:.1f}x", case.goal)


if __name__ == "__main__":
    main()
