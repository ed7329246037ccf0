# Separate compilation for the GPU, linked through ld.wavecheck. docs/finalize.md walks through it.
#
#   make -C examples/finalize BIN=$PWD/build OUT=/tmp/smooth [patches|stock]

BIN ?= $(dir $(shell command -v wavecheck))
OUT ?= out
CLANG ?= clang-22
LLD ?= ld.lld-22
GPU = --target=amdgcn-amd-amdhsa -mcpu=gfx90a
OBJECTS = $(OUT)/smooth.o $(OUT)/median.o

$(OUT)/smooth.hsaco: $(OBJECTS)
	$(CLANG) $(GPU) --ld-path=$(BIN)/ld.wavecheck $^ -o $@

$(OUT)/%.o: %.c
	@mkdir -p $(OUT)
	$(CLANG) $(GPU) -nogpulib -O2 -g -fstack-size-section -c $< -o $@

# What ld.wavecheck changes.
patches: $(OBJECTS)
	$(BIN)/wavecheck --print-amd-patches $^

# What lld alone makes of the same objects. The check fails.
stock: $(OBJECTS)
	$(LLD) -shared $^ -o $(OUT)/stock.hsaco
	$(BIN)/wavecheck --stack-limit=1024 $(OUT)/stock.hsaco

.PHONY: patches stock
