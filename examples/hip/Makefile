# HIP with separately compiled device code and no LTO. docs/finalize.md explains each step.
#
#   make -C examples/hip CLANG23=/path/to/clang BIN=$PWD/build OUT=/tmp/reverse

BIN ?= $(dir $(shell command -v wavecheck))
OUT ?= out
CLANG23 ?= clang-23
LLVM ?= $(shell llvm-config-22 --bindir)
GPUS = gfx90a gfx1100
UNITS = reverse reversed

# With ROCm installed, drop -nogpuinc and include <hip/hip_runtime.h>.
HIP = $(CLANG23) -x hip -nogpulib -nogpuinc -O2 -fPIC -fgpu-rdc -cuid=$(basename $<)
DEVICE = --offload-device-only -fno-offload-lto -mllvm -amdgpu-enable-object-linking

$(OUT)/libreverse.so: $(UNITS:%=$(OUT)/%.host.o) $(OUT)/fatbin.o
	$(LLVM)/ld.lld -shared $^ -o $@

$(OUT)/%.host.o: %.hip hip.h
	@mkdir -p $(@D)
	$(HIP) --offload-arch=$(firstword $(GPUS)) --offload-host-only --offload-new-driver -c $< -o $@

define device_rules
$(OUT)/$(1)/%.o: %.hip hip.h
	@mkdir -p $$(@D)
	$$(HIP) --offload-arch=$(1) $$(DEVICE) -c $$< -o $$@

$(OUT)/$(1).hsaco: $(UNITS:%=$(OUT)/$(1)/%.o)
	$$(BIN)/wavecheck finalize -o $(OUT)/$(1)/final $$^ > $$@.objects
	$$(LLVM)/ld.lld -shared @$$@.objects -o $$@
endef
$(foreach gpu,$(GPUS),$(eval $(call device_rules,$(gpu))))

$(OUT)/fatbin.hipfb: $(GPUS:%=$(OUT)/%.hsaco)
	$(LLVM)/clang-offload-bundler --type=o --bundle-align=4096 --output=$@ \
	    --targets=host-x86_64-unknown-linux-gnu- --input=/dev/null \
	    $(foreach gpu,$(GPUS),--targets=hipv4-amdgcn-amd-amdhsa--$(gpu) --input=$(OUT)/$(gpu).hsaco)

# The wrapper embeds the bundle, and registers the host objects' kernels with the runtime.
$(OUT)/fatbin.o: $(OUT)/fatbin.hipfb
	$(LLVM)/llvm-offload-wrapper --kind=hip --triple=x86_64-unknown-linux-gnu $< -o $(OUT)/fatbin.bc
	$(LLVM)/clang --target=x86_64-unknown-linux-gnu -fPIC -c $(OUT)/fatbin.bc -o $@
