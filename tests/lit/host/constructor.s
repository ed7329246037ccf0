# Constructors that clang does not always emit, around a bundle whose image has only `present`.
# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: echo '__attribute__((amdgpu_kernel)) void present(void) {}' > device.c
# RUN: %cc -O2 -mcpu=gfx90a device.c -o device.co
# RUN: clang-offload-bundler --type=o --bundle-align=4096 --output=device.hipfb \
# RUN:     --targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a \
# RUN:     --input=/dev/null --input=device.co
# DEFINE: %{host} = llvm-mc -triple=x86_64-linux -filetype=obj %s

# The first run takes a branch to the call that makes the handle, as in rocSPARSE.
# RUN: %{host} -o plain.o
# RUN: %fires host-kernel-missing plain.o | FileCheck %s
# CHECK: kernel 'absent'

# A name that is no longer known is not taken for the one that the register last held.
# RUN: %{host} --defsym CHANGE_REGISTER=1 -o register.o
# RUN: %fires not-analysed:warning register.o
# RUN: %{host} --defsym CHANGE_STACK=1 -o stack.o
# RUN: %fires not-analysed:warning stack.o

# RUN: %{host} --defsym LOOP=1 -o loop.o
# RUN: %fires not-analysed:warning loop.o

# The code may have moved to a kpack archive, where the wrapper's index picks the bundle.
# DEFINE: %{pack} = %python %S/../containers/Inputs/pack.py
# RUN: %{pack} kpack code.kpack none demo#3=gfx90a=device.co
# RUN: %{pack} kpack-ref reference demo code.kpack
# RUN: %{host} --defsym KPACK=1 -o moved.o
# RUN: %link -Bsymbolic moved.o -o moved.so
# RUN: %fires host-kernel-missing moved.so | FileCheck %s

.text
construct:
    mov handle(%rip), %rdi
    test %rdi, %rdi
    je 1f
    ud2
1:  lea wrapper(%rip), %rdi
    call __hipRegisterFatBinary
    mov %rax, handle(%rip)
    mov %rax, %rdi
    lea present(%rip), %rcx
    call __hipRegisterFunction
    lea absent(%rip), %rcx
    push %rcx
.ifdef CHANGE_STACK
    incb 1(%rsp)
.endif
    pop %rcx
.ifdef CHANGE_REGISTER
    cpuid
.endif
.ifdef LOOP
2:  jmp 2b
.endif
    mov handle(%rip), %rdi
    jmp __hipRegisterFunction

.section .rodata
present: .asciz "present"
absent: .asciz "absent"

.section .hipFatBinSegment, "aw"
.p2align 3
.ifdef KPACK
wrapper: .long 0x4b504948, 1
    .quad reference, 3
.section .rocm_kpack_ref, "a"
reference: .incbin "reference"
.else
wrapper: .long 0x48495046, 1
    .quad bundle, 0
.section .hip_fatbin, "a"
.p2align 12
bundle: .incbin "device.hipfb"
.endif

.section .init_array, "aw"
    .quad construct

.bss
handle: .zero 8
