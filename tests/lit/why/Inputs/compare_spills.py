"""Holds the first spill to the compiler's comments: compare_spills.py SOURCE GPU,... COMPILER..."""
import re
import subprocess
import sys

source, gpus, *compiler = sys.argv[1:]
marks = {"vectors": ("VGPR", r"Folded Spill"), "scalars": ("SGPR", r"v_writelane_b32")}
for gpu in gpus.split(","):
    assembly = subprocess.check_output([*compiler, f"-mcpu={gpu}", "-O2", "-S", source, "-o-"],
                                       text=True)
    # A label at each kernel's first spill lets the assembler tell its offset.
    for kernel, (_, mark) in marks.items():
        start = assembly.index(f"\n{kernel}:")
        line = re.compile(rf"^.*{mark}", re.M).search(assembly, start).start()
        assembly = f"{assembly[:line]}.set first_{kernel}, . - {kernel}\n{assembly[line:]}"
    subprocess.run([*compiler, f"-mcpu={gpu}", "-x", "assembler", "-c", "-", "-o", "spills.o"],
                   input=assembly, text=True, check=True)
    symbols = subprocess.check_output(["llvm-nm", "spills.o"], text=True)
    for kernel, (bank, _) in marks.items():
        offset = int(re.search(rf"(\w+) . first_{kernel}", symbols)[1], 16)
        text = subprocess.run(["wavecheck", "why", kernel, "spills.o"], capture_output=True,
                              text=True).stdout
        assert f"the first {bank} spill is at {kernel}+{offset:#x}\n" in text, (gpu, offset, text)
