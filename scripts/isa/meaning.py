"""What an instruction does, told from its text: the names are those of decode.h and isa.h."""

import re
from functools import lru_cache

from layout import Field

VECTOR_MEMORY = r"(flat|global|scratch|t?buffer|s_scratch)_"

OPERATIONS = {
    "NOP": r"s_nop",
    "CODE_END": r"s_code_end",
    "BRANCH": r"s_branch",
    "JUMP": r"s_rfe_.*|s_cbranch_(g_fork|join)",
    "COND_BRANCH": r"s_cbranch_.*|s_subvector_loop_.*",
    "CALL": r"s_call_.64",
    "END": r"s_endpgm.*",
    "TRAP": r"s_trap",
    "GET_PC": r"s_get_?pc_.64",
    "SET_PC": r"s_set_?pc_.64",
    "SWAP_PC": r"s_swap_?pc_.64",
    "ADD_PC": r"s_add_pc_i64",
    "S_MOV": r"s_mov_b(32|64)|s_movk_i32",
    "S_ADD": r"s_addk?(_co|_nc)?_[iu](32|64)",
    "S_ADDC": r"s_addc_u32|s_add_co_ci_u32",
    "S_SUB": r"s_sub(_co|_nc)?_[iu](32|64)",
    "S_SUBB": r"s_subb_u32|s_sub_co_ci_u32",
    "S_MUL": r"s_mulk?_i32|s_mul_u64",
    "S_AND": r"s_and_b(32|64)",
    "S_OR": r"s_or_b(32|64)",
    "S_LSHL": r"s_lshl_b(32|64)",
    "S_LSHR": r"s_lshr_b(32|64)",
    "S_SEXT_I16": r"s_sext_i32_i16",
    "S_CSELECT": r"s_cselect_b(32|64)",
    "V_MOV": r"v_mov_b(32|64)(_e32|_e64)?|v_accvgpr_.*",
    "V_WRITELANE": r"v_writelane_b32",
    "V_READLANE": r"v_readlane_b32",
    "V_READFIRSTLANE": r"v_readfirstlane_b32",
    "S_LOAD": r"s_load_.*",
    "LOAD": VECTOR_MEMORY + r"load_.*",
    "STORE": VECTOR_MEMORY + r"store_.*",
    "ATOMIC": VECTOR_MEMORY + r"atomic_.*",
    "SET_VGPR_MSB": r"s_set_vgpr_msb",
    "SETREG": r"s_setreg_.*",
}

OPERATION_TRAITS = {
    "CODE_END": "CODE_END", "JUMP": "SET_PC", "CALL": "CALL", "END": "END", "TRAP": "TRAP",
    "GET_PC": "GET_PC", "SET_PC": "SET_PC", "SWAP_PC": "CALL", "ADD_PC": "SET_PC",
}

TEXT_TRAITS = {
    "SCRATCH": r"(s_)?scratch_",
    "BUFFER": r"t?buffer_(load|store|atomic)",
    "FLAT": r"flat_(load|store|atomic)",
    "LDS": r"l?ds_(?!swizzle|b?permute|nop|gws|ordered|(add|sub)_gs_reg|.* gds)|.*[_ ]lds\b"
           r"|\w*_lds_",
    "RELATIVE": r"[sv]_(mov|swap)rel|s_set_gpr_idx_on",
    "WAVE32": r"v_dual_",
    "ALLOC_VGPR": r"s_alloc_vgpr",
}

# The field that is a destination elsewhere is only read by these,
READS_DST = re.compile(r"s_cmpk_|s_setreg_|s_cbranch_i_fork|s_waitcnt_")
# and these keep or use part of what it held.
UPDATES_DST = re.compile(r"s_(addk|mulk|cmov|bitset|subvector|fmac)|v_(writelane|swap|permlane)"
                         r"|v_(dual_|pk_)?(f?mac|dot\dc|dot2acc)_|v_(smfmac|swmmac)|\w*_d16")
SWAPS = re.compile(r"v_swap|v_permlane\d+_swap")
STORES = re.compile(r"\w*_store")


@lru_cache(maxsize=None)
def operation(mnemonic: str) -> str:
    return next((name for name, pattern in OPERATIONS.items() if re.fullmatch(pattern, mnemonic)),
                "OTHER")


def traits(text: str, high_vgprs: bool) -> tuple[str, ...]:
    op = operation(text.partition(" ")[0])
    found = [name for name, pattern in TEXT_TRAITS.items() if re.match(pattern, text)]
    if op in OPERATION_TRAITS:
        found.append(OPERATION_TRAITS[op])
    if high_vgprs and op in ("SET_VGPR_MSB", "SETREG"):
        found.append("VGPR_MSB")
    return tuple(found)


def access_bytes(mnemonic: str, data_width: int) -> int:
    """Bytes a lane reads or writes; 0 where a descriptor or a mask decides."""
    op = operation(mnemonic)
    if op == "ATOMIC":
        return data_width * (2 if "cmpswap" in mnemonic else 4)
    if op not in ("S_LOAD", "LOAD", "STORE") or re.search("format|block|_tr", mnemonic):
        return 0
    if sized := re.search(r"_[biu](\d+)$", mnemonic):
        return int(sized[1]) // 8
    if words := re.search(r"dword(?:x(\d+))?", mnemonic):
        return 4 * int(words[1] or 1)
    return 2 if "short" in mnemonic else 1 if "byte" in mnemonic else 0


def role_and_access(field: Field, mnemonic: str) -> tuple[str, str]:
    """The operand's isa_role, and "R", "W" or "RW"."""
    if field.role == "CARRY":
        return "OTHER", "W"
    if field.role == "DATA_OR_DST":
        if "atomic" in mnemonic:
            return "DATA", "RW"
        if STORES.match(mnemonic):
            return "DATA", "R"
    elif field.role != "DST":
        return field.role, "RW" if field.role == "SRC0" and SWAPS.match(mnemonic) else "R"
    if READS_DST.match(mnemonic):
        return "SRC0", "R"
    return "DST", "RW" if UPDATES_DST.match(mnemonic) else "W"
