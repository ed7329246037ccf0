/*
 * What is known about registers, VGPR lanes and spill slots at one point of a function.
 *
 * Invariant: facts are sorted by location, and a location without a fact is unknown.
 */
#pragma once

#include "base/bytes.h"
#include "reader/isa/decode.h"

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_CONSTANT,
    VALUE_STACK,   /* the entry's stack pointer plus `number`; in a kernel, plain `number` */
    VALUE_ALIGNED, /* a realigned frame pointer plus `number` */
    VALUE_RETURN,  /* half of the return address */
    VALUE_SCRATCH, /* the third word of the scratch buffer's descriptor, which no prologue alters */
    VALUE_NEARBY,  /* the program counter plus something unknown */
    VALUE_LOW,     /* a half of one of a few addresses: `number` is a target_set */
    VALUE_HIGH,
    VALUE_LOST, /* possibly an address, but paths disagree on which */
};

struct value {
    enum value_kind kind;
    uint64_t number;
};

/* A holder is a register or a word of the stack. A fact is about one lane of a holder. */
enum {
    FIRST_VGPR = ISA_SCALAR_CODES,
    FIRST_AGPR = FIRST_VGPR + 1024,
    FIRST_SLOT = FIRST_AGPR + 256,
    SLOT_COUNT = 1 << 24,
    LANE_BITS = 6,
    MOST_FACTS = 1024,
};

struct fact {
    uint32_t location; /* holder << LANE_BITS | lane */
    enum value_kind kind;
    uint64_t number;
};

struct facts {
    struct fact *items;
    size_t count;
};

typedef unsigned __int128 scalar_set;

struct state {
    scalar_set written; /* the scalar registers that may no longer hold their value at entry */
    size_t count;
    uint8_t has_facts[FIRST_SLOT / 8 + 8]; /* a bit for each register */
    struct fact facts[MOST_FACTS];
};

/* Whether any of `count` registers, 32 at most, has a fact. */
static inline bool state_knows_any(const struct state *state, unsigned first, unsigned count)
{
    return load_le(state->has_facts + first / 8, 8) >> first % 8 & ((1ULL << count) - 1);
}

static inline bool value_is_address(struct value value)
{
    return value.kind >= VALUE_LOW;
}

static inline struct value fact_value(const struct fact *fact)
{
    return (struct value){fact->kind, fact->number};
}

/* The facts about `count` holders. Any change to the state moves them. */
struct facts state_facts_of(struct state *state, unsigned first, unsigned count);

struct value state_get(struct state *state, unsigned holder, unsigned lane);

/* False when there is no room for the fact, which leaves the location unknown. */
bool state_set(struct state *state, unsigned holder, unsigned lane, struct value value);

void state_forget(struct state *state, unsigned first, unsigned count);

/* Gives `to` the facts of `from`. False when some had no room. */
bool state_copy(struct state *state, unsigned to, unsigned from);

void state_load(struct state *state, struct facts facts, scalar_set written);
