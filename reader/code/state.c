#include "reader/code/state.h"

static size_t first_fact_from(const struct state *state, uint32_t location)
{
    size_t first = 0;
    for (size_t count = state->count; count > 0; count /= 2)
        if (state->facts[first + count / 2].location < location)
            first += count - count / 2;
    return first;
}

static void note_holder(struct state *state, unsigned holder)
{
    if (holder < FIRST_SLOT)
        state->has_facts[holder / 8] |= (uint8_t)(1 << holder % 8);
}

static bool may_know(const struct state *state, unsigned first, unsigned count)
{
    return first >= FIRST_SLOT || state_knows_any(state, first, count);
}

/* Makes `removed` facts at `at` into room for `added`. */
static void splice(struct state *state, struct fact *at, size_t removed, size_t added)
{
    size_t following = (size_t)(state->facts + state->count - at) - removed;
    if (removed != added && following)
        memmove(at + added, at + removed, following * sizeof *at);
    state->count += added - removed;
}

struct facts state_facts_of(struct state *state, unsigned first, unsigned count)
{
    if (!may_know(state, first, count))
        return (struct facts){state->facts, 0};
    size_t start = first_fact_from(state, first << LANE_BITS);
    size_t end = start;
    while (end < state->count && state->facts[end].location >> LANE_BITS < first + count)
        end++;
    return (struct facts){state->facts + start, end - start};
}

struct value state_get(struct state *state, unsigned holder, unsigned lane)
{
    uint32_t location = holder << LANE_BITS | lane;
    size_t i = may_know(state, holder, 1) ? first_fact_from(state, location) : state->count;
    bool is_known = i < state->count && state->facts[i].location == location;
    return is_known ? fact_value(&state->facts[i]) : (struct value){0};
}

bool state_set(struct state *state, unsigned holder, unsigned lane, struct value value)
{
    bool is_known = value.kind != VALUE_UNKNOWN;
    if (!is_known && !may_know(state, holder, 1))
        return true;
    uint32_t location = holder << LANE_BITS | lane;
    size_t i = first_fact_from(state, location);
    bool was_known = i < state->count && state->facts[i].location == location;
    if (is_known && !was_known && state->count == MOST_FACTS)
        return false;
    splice(state, &state->facts[i], was_known, is_known);
    if (is_known) {
        state->facts[i] = (struct fact){location, value.kind, value.number};
        note_holder(state, holder);
    }
    return true;
}

void state_forget(struct state *state, unsigned first, unsigned count)
{
    struct facts facts = state_facts_of(state, first, count);
    splice(state, facts.items, facts.count, 0);
    for (unsigned holder = first; holder < first + count && holder < FIRST_SLOT; holder++)
        state->has_facts[holder / 8] &= (uint8_t) ~(1 << holder % 8);
}

bool state_copy(struct state *state, unsigned to, unsigned from)
{
    if (to == from)
        return true;
    state_forget(state, to, 1);
    size_t count = state_facts_of(state, from, 1).count;
    if (count == 0 || state->count + count > MOST_FACTS)
        return count == 0;
    const struct fact *source = state_facts_of(state, from, 1).items + (to < from ? count : 0);
    struct fact *copy = state->facts + first_fact_from(state, to << LANE_BITS);
    splice(state, copy, 0, count);
    for (size_t i = 0; i < count; i++) {
        copy[i] = source[i];
        copy[i].location += (to - from) << LANE_BITS;
    }
    note_holder(state, to);
    return true;
}

void state_load(struct state *state, struct facts facts, scalar_set written)
{
    state->written = written;
    state->count = facts.count;
    memset(state->has_facts, 0, sizeof state->has_facts);
    for (size_t i = 0; i < facts.count; i++) {
        state->facts[i] = facts.items[i];
        note_holder(state, facts.items[i].location >> LANE_BITS);
    }
}
