version: 1
gpus: [gfx90a, "gfx900:xnack-"]
max-code-object-version: 5
stack-limit: 0x100
budgets:
  - {max-vgprs: 32, max-agprs: 0, max-sgprs: 40, max-lds: 0, wave-size: 32}
  - kernel: "w*"
    target: gfx9*
    max-stack: 64
    min-occupancy: 8
recursion:
  - function: even
    depth: 24
indirect-calls:
  - caller: walk
    targets: [handler, "l*"]
suppressions:
  - rule: vgpr-underallocated
    kernel: tight
    object: "*.o"
    reason: A seed.
