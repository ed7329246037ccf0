# Every way of reaching a callee reads the same before and after the link.
# RUN: %assemble %s -o %t.o && %link %t.o -o %t.so
# RUN: %S/Inputs/functions %t.o | FileCheck %s
# RUN: %S/Inputs/functions %t.so | FileCheck %s

.include "macros.s"
.macro begin name
    begin_code \name, globl, 2
    .hidden \name
.endm
.macro end name
    s_setpc_b64 s[30:31]
    .size \name, . - \name
.endm

# CHECK: f: {{.*}} target=false
# CHECK: g: {{.*}} target=false
# CHECK: stored: {{.*}} target=true
# CHECK: either: {{.*}} target=true
# CHECK: in_data: {{.*}} target=true
# CHECK: constructor: {{.*}} target=false
function f
function g
function stored
function either
function in_data
function constructor
take_address in_data
.pushsection .init_array, "aw"
.p2align 3
.quad constructor
.popsection

begin_code preemptible, globl, 2
end preemptible

# CHECK: through_got: {{.*}} calls=preemptible indirect=0
begin through_got
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, preemptible@gotpcrel32@lo+4
    s_addc_u32 s5, s5, preemptible@gotpcrel32@hi+12
    s_load_dwordx2 s[6:7], s[4:5], 0
    s_swappc_b64 s[30:31], s[6:7]
end through_got

# CHECK: hoisted: {{.*}} calls=f,g indirect=0
begin hoisted
    address_of f
    s_mov_b64 s[40:41], s[4:5]
1:  s_mov_b32 s8, s40
    s_mov_b32 s9, s41
    s_swappc_b64 s[30:31], s[8:9]
    call g
    s_cbranch_scc1 1b
end hoisted

# CHECK: parked: {{.*}} calls=g indirect=0
begin parked
    address_of g
    v_writelane_b32 v40, s4, 2
    v_writelane_b32 v40, s5, 3
    s_mov_b64 s[4:5], 0
    buffer_store_dword v40, off, s[0:3], s32 offset:8
    v_mov_b32 v40, 0
    s_cbranch_scc1 1f
    s_nop 0
1:  buffer_load_dword v41, off, s[0:3], s32 offset:8
    v_mov_b32 v42, v41
    v_readlane_b32 s6, v42, 2
    v_readlane_b32 s7, v42, 3
    s_swappc_b64 s[30:31], s[6:7]
end parked

# CHECK: one_of_two: {{.*}} calls=f,g indirect=0
begin one_of_two
    address_of f
    s_cbranch_scc1 1f
    address_of g
1:  s_swappc_b64 s[30:31], s[4:5]
end one_of_two

# CHECK: selected: {{.*}} calls=f,g indirect=0
begin selected
    address_of f
    s_mov_b64 s[6:7], s[4:5]
    address_of g
    s_cselect_b64 s[4:5], s[4:5], s[6:7]
    s_swappc_b64 s[30:31], s[4:5]
end selected

# The second round calls whatever the first one loaded.
# CHECK: replaced_in_loop: {{.*}} calls= indirect=1
begin replaced_in_loop
    address_of either
1:  s_swappc_b64 s[30:31], s[4:5]
    s_load_dwordx2 s[4:5], s[40:41], 0
    s_cbranch_scc1 1b
end replaced_in_loop

# CHECK: calls_and_stores: {{.*}} calls=stored indirect=0
begin calls_and_stores
    address_of stored
    v_mov_b32 v0, s4
    v_mov_b32 v1, s5
    s_swappc_b64 s[30:31], s[4:5]
end calls_and_stores

# CHECK: long_branch: v=8 frame=0 calls= indirect=0
begin long_branch
    s_getpc_b64 s[4:5]
1:  s_add_u32 s4, s4, (2f - 1b) & 0xffffffff
    s_addc_u32 s5, s5, (2f - 1b) >> 32
    s_setpc_b64 s[4:5]
    v_mov_b32 v200, 0
2:  v_mov_b32 v7, 0
end long_branch

# CHECK: computed_jump: v=10 frame=0 calls= indirect=0
begin computed_jump
    s_getpc_b64 s[4:5]
    s_add_u32 s4, s4, s8
    s_addc_u32 s5, s5, 0
    s_setpc_b64 s[4:5]
    s_setpc_b64 s[30:31]
    v_mov_b32 v9, 0
end computed_jump

# CHECK: returns_through_copy: {{.*}} calls=f indirect=0
begin returns_through_copy
    v_writelane_b32 v40, s30, 0
    v_writelane_b32 v40, s31, 1
    call f
    v_readlane_b32 s4, v40, 0
    v_readlane_b32 s5, v40, 1
    s_setpc_b64 s[4:5]
end returns_through_copy

# CHECK: indirect_tail: {{.*}} calls= indirect=1
begin indirect_tail
    s_load_dwordx2 s[18:19], s[8:9], 0
    s_setpc_b64 s[18:19]
end indirect_tail

# CHECK: like_gcc: {{.*}} calls=f indirect=0
begin like_gcc
    v_writelane_b32 v6, s18, 0
    v_writelane_b32 v6, s19, 1
    global_store_dword v[4:5], v6, off
    address_of f
    s_swappc_b64 s[18:19], s[4:5]
    global_load_dword v6, v[4:5], off
    v_readlane_b32 s18, v6, 0
    v_readlane_b32 s19, v6, 1
    s_setpc_b64 s[18:19]
end like_gcc

# An unreachable block is empty, and its label is the next function's address.
# CHECK: dead_end: v=0 frame=0 calls= indirect=0
begin dead_end
    s_cbranch_scc1 1f
end dead_end
1:
begin neighbour
    s_waitcnt 0
    v_mov_b32 v49, 0
end neighbour

# CHECK: branches_away: v=0 frame=0 calls=neighbour indirect=0
begin branches_away
    s_branch neighbour
end branches_away

# CHECK: calls_label: v=3 frame=0 calls=label indirect=0
# CHECK: label: v=21 frame=0 calls= indirect=0
begin calls_label
    s_call_b64 s[8:9], label
    s_branch 1f
label:
    v_mov_b32 v20, 0
    s_setpc_b64 s[8:9]
1:  v_mov_b32 v2, 0
end calls_label
