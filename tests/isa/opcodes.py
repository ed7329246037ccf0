#!/usr/bin/env python3
"""The decoder agrees with LLVM on every opcode of every processor, with random operands.

The search for instructions does not use the formats that the tables were probed with. It sweeps the
bits where opcodes lie, then mutates what LLVM accepts, each mnemonic as often as any other. A
difference counts unless LLVM's own assembler fails to turn the text back into the same bytes.
"""

import mmap
import os
import random
import resource
import sys
from pathlib import Path

from compare import Llvm, Sample, argument_parser, difference, dump, llvm_or_skip
from families import FAMILIES, family_of
from llvm import Disassembler, registers

ROUNDS = 10
LONGEST_LINE = 1024
# Operand codes that mean something special: vcc, null or off, DPP, SDWA, literals, a VGPR.
SPECIAL_CODES = [0x66, 0x6a, 0x7c, 0x7d, 0x7e, 0x7f, 0x80, 0xe9, 0xea, 0xf9, 0xfa, 0xfe, 0xff,
                 0x100]
CODE_POSITIONS = [0, 0, 8, 32, 32, 41, 48, 50, 56, 57]
# Some opcodes are valid only with VGPR sources, or with their scalar base off.
FILLED = 0x100 << 32 | 0x100 << 41 | 0x100 << 50 | 0x7c


def opcode_sweep() -> list[int]:
    """Every value of the upper half of the first word, and of lower bits under a few prefixes."""
    firsts = [upper << 16 for upper in range(1 << 15, 1 << 16)] + [op << 25 for op in range(64)]
    firsts += [0x7c << 24 | op << 17 for op in range(256)]
    firsts += [top | op << 8 for top in (0x7e000000, 0xbe800000) for op in range(512)]
    firsts += [top << 24 | op << 13 for top in range(0xc0, 0xf8) for op in range(512)]
    return [first | rest for first in firsts for rest in (0, FILLED)]


def extended(word: int) -> list[int]:
    """The same opcode with a source that announces SDWA or DPP, with and without a broadcast."""
    return [word & ~(0x1ff << position) | (code | control << 32) << position
            for position in (0, 32) for code in (0xe9, 0xf9, 0xfa) for control in (0, 0x150 << 8)]


def fused_pairs(samples: list[Sample]) -> list[int]:
    """Each load of matrix scales before each matrix instruction, which it may fuse with."""
    return [load.word | (matrix.word | extra) << 64
            for load in samples if "ld_scale" in load.mnemonic
            for matrix in samples if "mfma" in matrix.mnemonic or "wmma" in matrix.mnemonic
            for extra in (0, 1 << 11)]


def mutate(rng: random.Random, sample: Sample) -> int:
    word = sample.word
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.2:
            code = rng.choice(SPECIAL_CODES)
            position, bits = rng.choice(CODE_POSITIONS), rng.choice((8, 9))
            word = word & ~((1 << bits) - 1 << position) | code << position
        else:
            word ^= rng.getrandbits(rng.randint(1, 9)) << rng.randrange(8 * sample.length)
    return word


def disassemble_all(disassemble: Disassembler, words: list[int]) -> list[Sample]:
    """LLVM crashes on some invalid operands, so child processes call it, each until it dies."""
    lines: list[str] = []
    while len(lines) < len(words):
        with mmap.mmap(-1, LONGEST_LINE * len(words)) as shared:
            if (child := os.fork()) == 0:
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                for word in words[len(lines):]:
                    sample = disassemble(word)
                    line = f"{sample.length} {sample.text!r}" if sample else ""
                    shared.write(f"{line}\n".encode())
                os._exit(0)
            crashed = os.waitpid(child, 0)[1] != 0
            lines += shared[:shared.find(b"\0")].decode().splitlines() + [""] * crashed
    fields = (line.partition(" ") for line in lines)
    return [Sample(word, int(length), text[1:-1])
            for word, (length, _, text) in zip(words, fields) if length]


def explore(disassemble: Disassembler, rng: random.Random, mutations: int) -> list[Sample]:
    by_mnemonic: dict[str, list[Sample]] = {}

    def attempt(words: list[int]) -> None:
        for sample in disassemble_all(disassemble, words):
            by_mnemonic.setdefault(sample.mnemonic, []).append(sample)

    attempt(opcode_sweep())
    attempt([word for group in by_mnemonic.values() for word in extended(group[0].word)])
    attempt(fused_pairs([group[-1] for group in by_mnemonic.values()]))
    for _ in range(ROUNDS):
        groups = rng.choices(list(by_mnemonic.values()), k=mutations // ROUNDS)
        attempt([mutate(rng, rng.choice(group)) for group in groups])
    # Equal shares, so that the common encodings do not crowd out the rest.
    share = max(4, mutations // len(by_mnemonic))
    return [sample for samples in by_mnemonic.values() for sample in samples[-share:]]


def samples_for(llvm: Llvm, processor: str, wave: int, rng: random.Random,
                mutations: int) -> list[Sample]:
    if family_of(processor).generation > 7:
        return explore(Disassembler(llvm, processor, wave == 64), rng, mutations)
    # With no disassembler, assemble what later generations disassembled to.
    texts = [sample.text.replace("idxen offen", rng.choice(("idxen offen", "addr64")))
             for later in ("gfx803", "gfx1010")
             for sample in samples_for(llvm, later, 64, rng, mutations // 2)]
    return llvm.assemble(processor, True, [text for text in texts if "_dpp" not in text])


def overruns_bank(processor: str, sample: Sample) -> bool:
    """LLVM accepts operands that run from the SGPRs into VCC or, on gfx13, past the last VGPR."""
    if ",vcc_lo" in sample.text:
        return True
    return (not family_of(processor).high_vgprs
            and any(register.first + register.width > 256 for register in registers(sample.text)))


def check(program: Path, llvm: Llvm, processor: str, wave: int, samples: list[Sample]) -> int:
    lines = dump(program, processor, "last", ((sample.code, wave) for sample in samples))
    offset_unit = 4 if family_of(processor).generation == 7 else 1
    suspects = [(what, line, sample) for line, sample in zip(lines, samples, strict=True)
                if (what := difference(line, sample, offset_unit))]
    valid = {(sample.code, sample.text) for sample in
             llvm.assemble(processor, wave == 64, [sample.text for _, _, sample in suspects])}
    faults = [(what, line, sample) for what, line, sample in suspects
              if (sample.code, sample.text) in valid and not overruns_bank(processor, sample)]
    print(f"{processor} wave{wave}: {len({sample.mnemonic for sample in samples})} mnemonics, "
          f"{len(samples) - len(suspects)} encodings agree, {len(suspects) - len(faults)} are "
          f"invalid, {len(faults)} differ")
    for what, line, sample in list({(f[0], f[2].mnemonic[:7]): f for f in faults}.values())[:12]:
        print(f"  wrong {what}: {sample.code.hex()} {sample.text}\n    decoded as {line}")
    return len(faults)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("processors", nargs="*", help="default: one for each table; or 'all'")
    parser.add_argument("--mutations", type=int, default=20_000, help="for each processor")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_intermixed_args()
    llvm = llvm_or_skip(arguments.clang23)

    for processor in llvm.processors():
        dump(arguments.isa_dump, processor, "last", [])  # fails for an unknown one
    processors = arguments.processors or [family.probed[0] for family in FAMILIES if family.probed]
    if processors == ["all"]:
        processors = [name for name in llvm.processors() if name.startswith("gfx")]
    faults = 0
    for processor in processors:
        for wave in family_of(processor).waves:
            rng = random.Random(f"{arguments.seed} {processor} {wave}")
            samples = samples_for(llvm, processor, wave, rng, arguments.mutations)
            faults += check(arguments.isa_dump, llvm, processor, wave, samples)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
