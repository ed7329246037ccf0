#include "reader/code/state.h"

static size_t first_fact_from(const struct state *state, uint32_t location)
{
    size_t first = 0;
    for (size_t count = state->count; count > 0; count /= 2)
        first += state->facts[first + count / 2].location < location ? count - count / 2 : 0;
    return first;
}

static void add_to_filter(struct state *state, uint32_t location)
{
    unsigned holder = location >> LANE_BITS;
    if (holder >= FIRST_SLOT)
        return;
    register_filter_add(&state->known, holder, 1);
    if (holder >= FIRST_VGPR)
        state->known.lanes |= 1ULL << location % LANE_COUNT;
}

/* Other registers share their bits, so those stay. */
static void drop_from_filter(struct state *state, unsigned first, unsigned count)
{
    uint64_t shared = FILTER_ALWAYS | 1ULL << LAST_FILTERED_SCALAR;
    if (first < LAST_FILTERED_SCALAR)
        state->known.scalars &= ~(((1ULL << count) - 1) << first) | shared;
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
    if (!state_may_know(state, first, count))
        return (struct facts){state->facts, 0};
    size_t start = first_fact_from(state, first << LANE_BITS);
    size_t end = start;
    while (end < state->count && state->facts[end].location >> LANE_BITS < first + count)
        end++;
    return (struct facts){state->facts + start, end - start};
}

struct value state_find(const struct state *state, unsigned holder, unsigned lane)
{
    uint32_t location = holder << LANE_BITS | lane;
    size_t i = first_fact_from(state, location);
    bool is_known = i < state->count && state->facts[i].location == location;
    return is_known ? fact_value(&state->facts[i]) : (struct value){0};
}

bool state_store(struct state *state, unsigned holder, unsigned lane, struct value value)
{
    bool is_known = value.kind != VALUE_UNKNOWN;
    uint32_t location = holder << LANE_BITS | lane;
    size_t i = first_fact_from(state, location);
    bool was_known = i < state->count && state->facts[i].location == location;
    if (is_known && !was_known && state->count == MOST_FACTS)
        return false;
    splice(state, &state->facts[i], was_known, is_known);
    if (is_known) {
        state->facts[i] = (struct fact){location, value.kind, value.number};
        add_to_filter(state, location);
    } else {
        drop_from_filter(state, holder, 1);
    }
    return true;
}

void state_forget(struct state *state, unsigned first, unsigned count)
{
    struct facts facts = state_facts_of(state, first, count);
    splice(state, facts.items, facts.count, 0);
    drop_from_filter(state, first, count);
}

bool state_copy(struct state *state, unsigned to, unsigned from)
{
    if (to == from)
        return true;
    state_forget(state, to, 1);
    struct facts original = state_facts_of(state, from, 1);
    size_t count = original.count;
    if (count == 0 || state->count + count > MOST_FACTS)
        return count == 0;
    const struct fact *source = original.items + (to < from ? count : 0);
    struct fact *copy = state->facts + first_fact_from(state, to << LANE_BITS);
    splice(state, copy, 0, count);
    for (size_t i = 0; i < count; i++) {
        copy[i] = source[i];
        copy[i].location += (to - from) << LANE_BITS;
        add_to_filter(state, copy[i].location);
    }
    return true;
}

void state_load(struct state *state, struct facts facts)
{
    state->count = facts.count;
    state->known = (struct register_filter){.scalars = FILTER_ALWAYS};
    for (size_t i = 0; i < facts.count; i++) {
        state->facts[i] = facts.items[i];
        add_to_filter(state, facts.items[i].location);
    }
}
