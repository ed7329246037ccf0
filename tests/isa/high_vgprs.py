#!/usr/bin/env python3
"""On gfx1250, each operand takes its high bits from the part of the mode that llvm-objdump says.

LLVM's C interface keeps no state between instructions, so this one test needs the program.
"""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import Llvm, Sample, argument_parser, difference, dump, llvm_or_skip
from llvm import registers
from opcodes import samples_for

PROCESSOR = "gfx1250"
S_SET_VGPR_MSB = 0xbf860000
S_NOP = 0xbf800000
# Every operand's pair of bits is different in each.
MODES = (0b00_01_10_11, 0b11_10_01_00)
LINE = re.compile(r"^\t(.*?) *// ([0-9A-F]+): ((?:[0-9A-F]{8} ?)+)", re.MULTILINE)
RENAMED = re.compile(r"v(?:\d+|\[\d+:\d+\])(?:\.[lh])? /\*(.*?)\*/")
SLOT_BYTES = 32


def objdump_listing(llvm: Llvm, objdump: str, records: list[bytes]) -> dict[int, Sample]:
    """Each record's second instruction, by record, with its VGPRs' full numbers."""
    with tempfile.TemporaryDirectory() as folder:
        code, elf = Path(folder, "code"), Path(folder, "code.o")
        nop = S_NOP.to_bytes(4, "little")
        code.write_bytes(b"".join((record + nop * 8)[:SLOT_BYTES] for record in records))
        subprocess.run([llvm.clang, "--target=amdgcn-amd-amdhsa", f"-mcpu={PROCESSOR}", "-c",
                        "-x", "assembler", "-", "-o", elf], input=f'.incbin "{code}"', text=True,
                       check=True)
        listing = subprocess.run([objdump, "-d", elf], stdout=subprocess.PIPE, text=True,
                                 check=True).stdout
    return {int(address, 16) // SLOT_BYTES:
            Sample(0, 4 * len(words.split()), RENAMED.sub(r"\1", text))
            for text, address, words in LINE.findall(listing) if int(address, 16) % SLOT_BYTES == 4}


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--objdump", default="llvm-objdump-22")
    arguments = parser.parse_args()
    llvm = llvm_or_skip(arguments.clang23)

    found = samples_for(llvm, PROCESSOR, 32, random.Random(1), 20_000)
    # With the mode's bits added, an operand that crosses v255 could run past the last VGPR.
    texts = [sample.text for sample in found
             if all(register.first + register.width <= 256 for register in registers(sample.text))]
    samples = llvm.assemble(PROCESSOR, False, texts)
    cases = [((S_SET_VGPR_MSB | mode).to_bytes(4, "little") + sample.code, sample)
             for sample in samples for mode in MODES]
    listing = objdump_listing(llvm, arguments.objdump, [record for record, _ in cases])
    lines = dump(arguments.isa_dump, PROCESSOR, "last", ((record, 32) for record, _ in cases))

    # An older objdump lacks some instructions, and complains of some operands.
    pairs = [(lines[i], seen) for i, seen in listing.items()
             if seen.mnemonic == cases[i][1].mnemonic and "/*" not in seen.text]
    faults = [f"  {seen.text}\n    decoded as {line}" for line, seen in pairs
              if difference(line, seen) == "registers"]
    print(f"{len(pairs)} of {len(cases)} compared, {len(faults)} differ", *faults[:20], sep="\n")
    return 1 if faults or len(pairs) < len(cases) // 2 else 0


if __name__ == "__main__":
    sys.exit(main())
