"""Sets each bit of a descriptor in turn: check_descriptor_bits.py PROCESSOR...

wavecheck has to call the bit reserved just where llvm-objdump refuses to decode the descriptor, and
to give the other fields the values that llvm-objdump prints.
"""
import json
import re
import subprocess
import sys

ENTRY_BITS = range(16 * 8, 24 * 8)
SGPR_BLOCK_BITS = range(48 * 8 + 6, 48 * 8 + 10)
OUR_NAMES = {"system_sgpr_private_segment_wavefront_offset": "enable_private_segment",
             "user_sgpr_kernarg_preload_length": "kernarg_preload_length",
             "user_sgpr_kernarg_preload_offset": "kernarg_preload_offset"}
# llvm-objdump prints these in other units, or makes them up.
DERIVED = re.compile("next_free|reserve_|accum_offset|kernel$|code_object_version")


def bits(offset, *numbers):
    return {offset * 8 + number for number in numbers}


def documented_but_decoded(processor):
    """Bits that AMDGPUUsage wants 0, and that llvm-objdump lets pass."""
    extra = set() if processor.startswith("gfx1") else bits(56, 10)
    if re.match("gfx942|gfx950|gfx1[12]", processor):
        extra |= bits(56, 0, 5)
    if not re.match("gfx90a|gfx942|gfx950|gfx125", processor):
        extra |= bits(58, *range(16))
    if re.match("gfx1[12]", processor):
        extra |= bits(44, 31)
    if processor.startswith("gfx11"):
        extra |= bits(44, 10, 11)
    if processor.startswith("gfx12"):
        extra |= bits(48, 23)
    else:
        extra |= bits(52, 6)
    return extra


def run(*command, source=None):
    return subprocess.run(command, input=source, capture_output=True, text=True).stdout


def assemble(processor):
    source = ".text\ncode: s_endpgm\n.rodata\n.p2align 6\n"
    for bit in set(range(512)) - set(ENTRY_BITS):
        data = (1 << bit).to_bytes(64, "little")
        source += (f".type b{bit}.kd, @object\n.size b{bit}.kd, 64\nb{bit}.kd:\n"
                   f".byte {str(list(data[:16]))[1:-1]}\n.quad code@rel64 + 16\n"
                   f".byte {str(list(data[24:]))[1:-1]}\n")
    run("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-filetype=obj", "-o",
        "bits.o", source=source)


def compare(processor):
    assemble(processor)
    report = json.loads(run("wavecheck", "--format=json", "--print-amd-descriptors", "bits.o"))
    ours = {int(finding["symbol"][1:]) for finding in report["findings"]
            if finding["rule"] == "descriptor-reserved-bits"}
    listing = run("llvm-objdump", "-D", "-j", ".rodata", "bits.o")
    theirs = {int(bit) for bit in re.findall(r"error decoding b(\d+)\.kd", listing)}
    # Released compilers fill the SGPR field of gfx10 and later, so wavecheck lets it pass.
    expected = (theirs | documented_but_decoded(processor)) - set(SGPR_BLOCK_BITS)
    assert ours == expected, (processor, sorted(ours - expected), sorted(expected - ours))

    fields = {entry["kernel"]: entry["fields"]
              for entry in report["units"][0]["objects"][0]["descriptors"]}
    compared = 0
    for kernel, block in re.findall(r"\.amdhsa_kernel (\w+)\n(.*?)(?=<b|\Z)", listing, re.DOTALL):
        for name, value in re.findall(r"\.amdhsa_(\w+) (\d+)", block):
            if not DERIVED.match(name) and int(kernel[1:]) not in ours:
                found = fields[kernel].get(OUR_NAMES.get(name, name), 0)
                assert found == int(value), (processor, kernel, name, found, value)
                compared += 1
    assert compared > 3000, compared


for name in sys.argv[1:]:
    compare(name)
