# One line for each kernel and LDS variable of `--format=json --print-amd-lds`, for FileCheck.
def interval: "\(.at_least)..\(.at_most // "")";
.units[0]
| (.kernels[] | "kernel \(.name):" + (.needed
    | " vgpr \(.vgpr | interval) sgpr \(.sgpr | interval) stack \(.stack | interval)"
    + " lds \(.lds | interval)")),
  (.lds.variables[] | "variable \(.name): \(.offset // .value) size \(.size // .ids)"),
  (.lds.kernels[] | "grant \(.name): lds \(.size) blocks \(.barrier_blocks)")
