/*
 * Each word that a walk has read has a mark: a stamp that names its block, and whether the word
 * leads the block, starts an instruction or lies inside one. Stamps only grow, so no walk has to
 * clear the marks of the one before.
 */
#pragma once

#include "reader/code/walker.h"

enum { MARK_BITS = 2, MARK_LEADER = 3 /* after enum coverage */ };

static inline uint32_t *mark_at(const struct walker *walker, uint64_t address)
{
    return &walker->marks[(address - walker->function->section->address) / 4];
}

static inline unsigned mark_kind(const struct walker *walker, uint32_t mark)
{
    return mark >> MARK_BITS < walker->first_stamp ? COVERAGE_NONE : mark & ((1 << MARK_BITS) - 1);
}

static inline bool is_leader(const struct walker *walker, uint32_t mark)
{
    return mark_kind(walker, mark) == MARK_LEADER;
}

static inline uint32_t mark_block(const struct walker *walker, uint32_t mark)
{
    return (mark >> MARK_BITS) - walker->first_stamp;
}

static inline uint32_t make_mark(const struct walker *walker, uint32_t block, unsigned kind)
{
    return (walker->first_stamp + block) << MARK_BITS | kind;
}
