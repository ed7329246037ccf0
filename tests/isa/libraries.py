#!/usr/bin/env python3
"""The decoder agrees with LLVM, and the scan with the decoder, on the code of real libraries.

Our decoder splits each function into instructions, and LLVM reads each distinct one. A wrong length
shows at the first instruction that has one, so agreement on all of them is agreement on the split.
"""

import mmap
import re
import struct
import sys
from collections import defaultdict
from pathlib import Path
from typing import Iterator

from compare import SKIPPED, Llvm, Sample, argument_parser, difference, dump, llvm_or_skip
from llvm import Disassembler

BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
SHT_SYMTAB, SHT_DYNSYM, STT_FUNC = 2, 11, 2
EXEC_LO = 0x7e


def code_objects(path: Path) -> Iterator[tuple[str, bytes]]:
    """The processor and contents of each entry of the file's uncompressed bundles."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        start = data.find(BUNDLE_MAGIC)
        while start >= 0:
            at = end = start + len(BUNDLE_MAGIC) + 8
            for _ in range(struct.unpack_from("<Q", data, at - 8)[0]):
                offset, size, name_size = struct.unpack_from("<QQQ", data, at)
                at += 24 + name_size
                end = max(end, start + offset + size)
                if match := re.search(rb"gfx\w+", data[at - name_size:at]):
                    yield match[0].decode(), data[start + offset:start + offset + size]
            start = data.find(BUNDLE_MAGIC, end)


def functions(elf: bytes) -> list[bytes]:
    table, = struct.unpack_from("<Q", elf, 40)
    count, = struct.unpack_from("<H", elf, 60)
    sections = [struct.unpack_from("<4xI8xQQQ", elf, table + 64 * i) for i in range(count)]
    extents = set()
    for kind, _, offset, size in sections:
        if kind in (SHT_SYMTAB, SHT_DYNSYM):
            for info, index, value, length in struct.iter_unpack("<4xBxHQQ",
                                                                 elf[offset:offset + size]):
                if info & 15 == STT_FUNC and length:
                    extents.add((value - sections[index][1] + sections[index][2], length))
    return [elf[start:start + length] for start, length in sorted(extents)]


def read(disassemble: Disassembler, encoding: str) -> Sample | None:
    word = int.from_bytes(bytes.fromhex(encoding), "little")
    if sample := disassemble(word):
        return sample
    # Older compilers left v_cmpx's unused destination zero; LLVM 23 wants it to say EXEC.
    sample = disassemble(word | EXEC_LO)
    return sample if sample and sample.mnemonic.startswith("v_cmpx") else None


def check(program: Path, llvm: Llvm, processor: str, code: list[bytes]) -> int:
    wave = 32 if processor.startswith("gfx1") else 64  # HIP's defaults
    *lines, total = dump(program, processor, "distinct", ((function, wave) for function in code))
    disassemble = Disassembler(llvm, processor, wave == 64)
    distinct, faults = set(lines), []
    for line in distinct:
        sample = None if line == "unknown" else read(disassemble, line.partition(" ")[0])
        if what := difference(line, sample) if sample else "opcode":
            faults.append(f"  wrong {what}: {sample.text if sample else ''}: decoded as {line}")
    print(f"{processor}: {len(code)} functions, {total} instructions, {len(distinct)} distinct, "
          f"{len(faults)} differ", *sorted(faults)[:10], sep="\n", flush=True)
    return len(faults)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("libraries", nargs="+", type=Path)
    arguments = parser.parse_args()
    llvm = llvm_or_skip(arguments.clang23)

    code: dict[str, list[bytes]] = defaultdict(list)
    for library in arguments.libraries:
        if not library.exists():
            print(f"skipped: no {library}")
            return SKIPPED
        for processor, elf in code_objects(library):
            code[processor] += functions(elf)
    if not any(code.values()):
        sys.exit("the libraries hold no AMDGPU functions")
    faults = sum(check(arguments.isa_dump, llvm, processor, code[processor])
                 for processor in sorted(code))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
