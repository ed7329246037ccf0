"""Holds the resource rows to clang's remarks: compare_remarks.py SOURCE GPU,... COMPILER..."""
import json
import re
import subprocess
import sys

source, gpus, *compiler = sys.argv[1:]
names = {"TotalSGPRs": "sgpr", "AGPRs": "agpr", "ScratchSize [bytes/lane]": "stack",
         "Occupancy [waves/SIMD]": "occupancy", "SGPRs Spill": "sgpr_spills",
         "VGPRs Spill": "vgpr_spills", "LDS Size [bytes/block]": "lds", "VGPRs": "vgpr"}
limits = set()
spilling = 0
for gpu in gpus.split(","):
    processor, *flags = gpu.split("/")
    remarks = subprocess.run(
        [*compiler, f"-mcpu={processor}", *flags, "-O1", "-Rpass-analysis=kernel-resource-usage",
         "-c", source, "-o", "remarks.o"], capture_output=True, text=True, check=True).stderr
    report = subprocess.run(["wavecheck", "--format=json", "remarks.o"], capture_output=True)
    rows = {k["name"]: k["resources"] for k in json.loads(report.stdout)["units"][0]["kernels"]}
    compared = 0
    for key, value in re.findall(r"remark: +(.+?): (\S+) \[", remarks):
        if key == "Function Name":
            name, row = value, rows.get(value)
        # The remarks count the two banks apart.
        elif row and key in names and not (key == "VGPRs" and row["agpr"]):
            assert row[names[key]] == int(value), (gpu, name, key, value, row)
            compared += key.startswith("Occupancy")
    assert compared == len(rows) > 20, gpu
    spilling += rows["spills"]["vgpr_spills"] > 0
    limits |= {row["limited_by"] for row in rows.values()}
assert spilling > 10
assert limits == {"none", "vgpr", "sgpr", "lds", "workgroup-size"}, limits
