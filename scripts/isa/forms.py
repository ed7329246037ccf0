"""Turns one probed instruction into a form: the shape that the decoder's tables store."""

from typing import NamedTuple, Union

import meaning
from layout import SIMM16, Field, Immediate, Leaf
from llvm import HIDDEN_VCC, VCC, Register, Sample, registers

VCC_LO, LITERAL64, LITERAL32, FIRST_VGPR = 106, 254, 255, 256


class Operand(NamedTuple):
    """Mirrors struct isa_field."""

    kind: str
    position: int
    bits: int
    scale: int
    bias: int
    role: str
    access: str
    msb_slot: int = -1
    widths: tuple[int, int] = (1, 1)  # in wave32 and in wave64


class Node(NamedTuple):
    position: int
    bits: int
    children: tuple["Entry", ...]


class Form(NamedTuple):
    """Mirrors struct isa_form."""

    length: int
    op: str
    traits: tuple[str, ...]
    access_bytes: int
    operands: tuple[Operand, ...]
    data_width: "Entry" = None  # a tree of widths, for the operands whose own is 0


Entry = Union[Node, Form, int, None]


def constant(immediate: Immediate, role: str) -> Operand:
    return Operand("SIGNED" if immediate.signed else "UNSIGNED", immediate.position,
                   immediate.bits, immediate.scale, 0, role, "R")


def fixed(code: int, role: str, access: str, width: int) -> Operand:
    return Operand("CODE", 0, 0, 0, code, role, access, widths=(width, width))


def register_operand(leaf: Leaf, field: Field, register: Register, mnemonic: str) -> Operand:
    role, access = meaning.role_and_access(field, mnemonic)
    vector = register.bank != "s"
    bits = 7 if register.half and leaf.halves and field.bits == 8 else field.bits
    bias = field.bias + (FIRST_VGPR if vector and field.bits < 9 else 0)
    # The constant of v_fmamk counts as its second source.
    slot = 2 if field.role == "SRC1" and "fmamk" in mnemonic else field.msb_slot
    return Operand("AGPR" if register.bank == "a" else "CODE", field.position, bits, field.scale,
                   bias, "OTHER" if field.second else role, access, slot,
                   (register.width, register.width))


def register_operands(leaf: Leaf, sample: Sample) -> list[Operand]:
    """Matches each printed register to the field that holds its number."""
    mnemonics = [half.split()[0] for half in sample.text.split("::")]
    operands = []
    for register in registers(sample.text):
        fields = [field for field in leaf.fields if field.number(sample.word) == register.first]
        if not fields:
            raise ValueError(f"no field names {register} in {sample.code.hex()}: {sample.text}")
        operands += [register_operand(leaf, field, register, mnemonics[field.second])
                     for field in fields]
    return list(dict.fromkeys(operands))


def vcc_operands(text: str, wave64: bool) -> list[Operand]:
    found = [fixed(VCC_LO, "OTHER", "R", 1 + wave64)] if HIDDEN_VCC.search(text) else []
    for match in VCC.finditer(text):
        is_result = text.count(",", 0, match.start()) < 2
        found.append(fixed(VCC_LO, "OTHER", "W" if is_result else "R", 1 if match[1] else 2))
    return found


def immediate_operands(leaf: Leaf, mnemonic: str, named: list[Operand]) -> list[Operand]:
    op, immediate = meaning.operation(mnemonic), leaf.immediate
    if immediate is None:
        return []
    if immediate != SIMM16:
        return [constant(immediate, "OFFSET")] if named or op != "OTHER" else []
    if op in ("S_ADD", "S_MUL"):
        return [named[0]._replace(role="SRC0", access="R"), constant(immediate, "SRC1")]
    if op in ("S_MOV", "BRANCH", "COND_BRANCH", "CALL"):
        return [constant(immediate, "SRC0" if op == "S_MOV" else "OFFSET")]
    if op in ("TRAP", "SET_VGPR_MSB", "SETREG"):
        return [constant(immediate._replace(signed=False), "SRC1" if op == "SETREG" else "SRC0")]
    return []


def form_of(leaf: Leaf, sample: Sample, wave64: bool, high_vgprs: bool) -> Form:
    """The form of a sample whose fields all hold different numbers."""
    mnemonic = sample.mnemonic
    op = meaning.operation(mnemonic)
    operands = register_operands(leaf, sample)
    operands += immediate_operands(leaf, mnemonic, operands) + vcc_operands(sample.text, wave64)
    if sample.length > leaf.length:
        code = {4: LITERAL32, 8: LITERAL64}[sample.length - leaf.length]
        operands.append(fixed(code, "SRC0" if op == "SETREG" else "OTHER", "R", 1))
    if not high_vgprs:
        operands = [operand._replace(msb_slot=-1) for operand in operands]
    data_width = next((operand.widths[0] for operand in operands if operand.role == "DATA"), 0)
    return Form(min(sample.length, leaf.length), op, meaning.traits(sample.text, high_vgprs),
                meaning.access_bytes(mnemonic, data_width), tuple(operands))


def merge_waves(wave32: Form, wave64: Form) -> Form:
    def without_widths(form: Form) -> Form:
        return form._replace(operands=tuple(o._replace(widths=(0, 0)) for o in form.operands))

    if without_widths(wave32) != without_widths(wave64):
        raise ValueError(f"wave size changes more than widths:\n{wave32}\n{wave64}")
    return wave32._replace(operands=tuple(
        narrow._replace(widths=(narrow.widths[0], wide.widths[1]))
        for narrow, wide in zip(wave32.operands, wave64.operands)))


def node(position: int, bits: int, children: list[Entry]) -> Entry:
    """A choice between children, unless they are all the same."""
    if all(child == children[0] for child in children):
        return children[0]
    return Node(position, bits, tuple(children))
