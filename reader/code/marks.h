/*
 * Each word that a walk has read has a mark: a stamp that names its block, and whether the word
 * leads the block, starts an instruction or lies inside one. Stamps only grow, so no walk has to
 * clear the marks of the one before.
 */
#pragma once

#include "reader/code/walker.h"

enum {
    STAMP_BITS = 30,
    STAMP_MASK = (1 << STAMP_BITS) - 1,
    MARK_LEADER = 3 /* after enum coverage */
};

static inline uint32_t *mark_at(const struct walker *walker, uint64_t address)
{
    return &walker->marks[(address - walker->function->section->address) / 4];
}

static inline uint32_t make_mark(const struct walker *walker, uint32_t block, unsigned kind)
{
    return kind << STAMP_BITS | (walker->first_stamp + block);
}

static inline unsigned mark_kind(const struct walker *walker, uint32_t mark)
{
    return (mark & STAMP_MASK) < walker->first_stamp ? COVERAGE_NONE : mark >> STAMP_BITS;
}

/* No other mark is as high. */
static inline uint32_t lowest_leader(const struct walker *walker)
{
    return make_mark(walker, 0, MARK_LEADER);
}

static inline bool is_leader(const struct walker *walker, uint32_t mark)
{
    return mark >= lowest_leader(walker);
}

static inline uint32_t mark_block(const struct walker *walker, uint32_t mark)
{
    return (mark & STAMP_MASK) - walker->first_stamp;
}
