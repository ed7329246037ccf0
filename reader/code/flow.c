/*
 * Finds a function's blocks while it executes them, and visits each until its state is stable.
 *
 * The lowest block goes first, so code without loops is decoded once. Each word that was read has
 * a mark, which names its block. Marks carry stamps that only grow, so no walk has to clear them.
 */
#include "base/numbers.h"
#include "reader/code/walker.h"

enum { PAGE_WORDS = 512, MARK_BITS = 2, MARK_LEADER = 3 /* after enum coverage */ };

static uint32_t *mark_at(struct walker *walker, uint64_t address)
{
    uint64_t word = (address - walker->function->section->address) / 4;
    while (walker->mark_pages.count <= word / PAGE_WORDS)
        *LIST_PUSH(&walker->scratch, walker->mark_pages) = NULL;
    uint32_t **page = &walker->mark_pages.items[word / PAGE_WORDS];
    if (!*page)
        *page = ARENA_NEW(&walker->scratch, uint32_t, PAGE_WORDS);
    return *page + word % PAGE_WORDS;
}

static unsigned mark_kind(const struct walker *walker, uint32_t mark)
{
    return mark >> MARK_BITS < walker->first_stamp ? COVERAGE_NONE : mark & ((1 << MARK_BITS) - 1);
}

static uint32_t mark_block(const struct walker *walker, uint32_t mark)
{
    return (mark >> MARK_BITS) - walker->first_stamp;
}

static uint32_t make_mark(const struct walker *walker, uint32_t block, unsigned kind)
{
    return (walker->first_stamp + block) << MARK_BITS | kind;
}

enum coverage walk_coverage(struct walker *walker, uint64_t address)
{
    unsigned kind = mark_kind(walker, *mark_at(walker, address));
    return kind == MARK_LEADER ? COVERAGE_START : (enum coverage)kind;
}

static bool goes_before(const struct walker *walker, uint32_t a, uint32_t b)
{
    return walker->blocks.items[a].address < walker->blocks.items[b].address;
}

/* The queue is a binary heap. */
static void enqueue(struct walker *walker, uint32_t block)
{
    if (walker->blocks.items[block].is_queued)
        return;
    walker->blocks.items[block].is_queued = true;
    (void)LIST_PUSH(&walker->scratch, walker->queue);
    uint32_t *heap = walker->queue.items;
    size_t i = walker->queue.count - 1;
    for (; i > 0 && goes_before(walker, block, heap[(i - 1) / 2]); i = (i - 1) / 2)
        heap[i] = heap[(i - 1) / 2];
    heap[i] = block;
}

static uint32_t dequeue(struct walker *walker)
{
    uint32_t *heap = walker->queue.items;
    uint32_t first = heap[0];
    size_t count = --walker->queue.count;
    size_t i = 0;
    for (size_t child = 1; child < count; i = child, child = 2 * i + 1) {
        child += child + 1 < count && goes_before(walker, heap[child + 1], heap[child]);
        if (!goes_before(walker, heap[child], heap[count]))
            break;
        heap[i] = heap[child];
    }
    heap[i] = heap[count];
    walker->blocks.items[first].is_queued = false;
    return first;
}

static void spend(struct walker *walker, uint64_t steps)
{
    walker->steps_left -= min_u64(steps, walker->steps_left);
}

/* Room that lasts for this walk. A full pool is replaced, not moved: blocks point into it. */
static struct fact *reserve_facts(struct walker *walker, size_t count)
{
    if (walker->fact_pool.capacity - walker->fact_pool.count <= count) {
        walker->fact_pool.capacity = 2 * max_u64(walker->fact_pool.capacity, count + 32);
        walker->fact_pool.items =
            ARENA_NEW(&walker->scratch, struct fact, walker->fact_pool.capacity);
        walker->fact_pool.count = 0;
    }
    return walker->fact_pool.items + walker->fact_pool.count;
}

static void add_block(struct walker *walker, uint64_t address)
{
    const struct state *state = &walker->state;
    struct facts facts = {reserve_facts(walker, state->count), state->count};
    memcpy(facts.items, state->facts, state->count * sizeof *facts.items);
    walker->fact_pool.count += state->count;
    spend(walker, state->count);
    uint32_t block = (uint32_t)walker->blocks.count;
    *LIST_PUSH(&walker->scratch, walker->blocks) = (struct block){.address = address,
                                                                  .facts = facts,
                                                                  .written = state->written,
                                                                  .vgpr_msb = walker->vgpr_msb};
    *mark_at(walker, address) = make_mark(walker, block, MARK_LEADER);
    enqueue(walker, block);
}

/* Takes the fact about `location` off the front of `facts`. */
static struct value take_fact(struct facts *facts, uint32_t location)
{
    if (facts->count == 0 || facts->items->location != location)
        return (struct value){0};
    facts->count--;
    return fact_value(facts->items++);
}

static uint32_t next_location(struct facts facts)
{
    return facts.count ? facts.items->location : UINT32_MAX;
}

/* Joins the state into the block's own. Returns whether that changed. */
static bool join_into(struct walker *walker, struct block *block)
{
    struct facts held = block->facts;
    struct facts added = {walker->state.facts, walker->state.count};
    struct facts joined = {reserve_facts(walker, held.count + added.count), 0};
    spend(walker, (held.count + added.count) / 8);
    bool has_changed = (walker->state.written & ~block->written) != 0;
    block->written |= walker->state.written;
    while (held.count || added.count) {
        uint32_t location = (uint32_t)min_u64(next_location(held), next_location(added));
        struct value before = take_fact(&held, location);
        struct value after = value_join(walker, before, take_fact(&added, location));
        if (joined.count + held.count >= MOST_FACTS) {
            address_escape(walker, after);
            after = (struct value){0};
        }
        has_changed |= after.kind != before.kind || after.number != before.number;
        if (after.kind != VALUE_UNKNOWN)
            joined.items[joined.count++] = (struct fact){location, after.kind, after.number};
    }
    if (joined.count > block->facts.count) {
        block->facts.items = joined.items;
        walker->fact_pool.count += joined.count;
        spend(walker, joined.count);
    } else if (has_changed) {
        memcpy(block->facts.items, joined.items, joined.count * sizeof *joined.items);
    }
    block->facts.count = joined.count;
    return has_changed;
}

void flow_branch(struct walker *walker, uint64_t address)
{
    uint32_t mark = *mark_at(walker, address);
    switch (mark_kind(walker, mark)) {
    case MARK_LEADER:
        if (join_into(walker, &walker->blocks.items[mark_block(walker, mark)]))
            enqueue(walker, mark_block(walker, mark));
        break;
    case COVERAGE_INTERIOR:
        control_note_stray(walker, STRAY_SPLIT, address);
        break;
    case COVERAGE_START:
        /* The block that ran through here will now stop here, and bring its state. */
        enqueue(walker, mark_block(walker, mark));
        add_block(walker, address);
        break;
    default:
        add_block(walker, address);
    }
}

/* Where code that runs straight on from `address` leaves the function. */
static uint64_t limit_from(const struct walker *walker, uint64_t address)
{
    const struct function *function = walker->function;
    uint64_t end = add_saturating(function->section->address, function->section->bytes.size);
    if (function_is_sized(function) && address - function->address < function->symbol->size)
        return min_u64(end, add_saturating(function->address, function->symbol->size));
    function_list functions = walker->object->functions;
    size_t next = LIST_LOWER_BOUND(functions, address, address + 1);
    return next < functions.count ? min_u64(end, functions.items[next].address) : end;
}

/* Decodes the instruction at `address`. `may_have_ended`: nothing need follow the last one. */
static bool fetch(struct walker *walker, uint64_t address, bool may_have_ended)
{
    const struct section *section = walker->function->section;
    struct bytes code = bytes_from(section->bytes, address - section->address);
    /* Linkers pad with zeros, which older processors would take for v_cndmask_b32. */
    if (may_have_ended && code.size >= 4 && load_le(code.data, 4) == 0)
        return false;
    walker->address = address;
    walker->vgpr_msb = walker->decoder.vgpr_msb;
    if (isa_decode(&walker->decoder, code.data, code.size, &walker->instruction))
        return true;
    struct progress *progress = &walker->progress;
    if (!progress->is_sweeping && !progress->has_bad_word) {
        progress->has_bad_word = true;
        progress->bad_word = address;
    }
    return false;
}

/* Claims the rest of the instruction's words. A block that starts among them is a stray's. */
static void mark_interior(struct walker *walker)
{
    for (unsigned offset = 4; offset < walker->instruction.length; offset += 4) {
        uint32_t *mark = mark_at(walker, walker->address + offset);
        if (mark_kind(walker, *mark) == MARK_LEADER)
            control_note_stray(walker, STRAY_SPLIT, walker->address + offset);
        *mark = make_mark(walker, walker->block, COVERAGE_INTERIOR);
    }
}

static bool step(struct walker *walker)
{
    const struct isa_instruction *instruction = &walker->instruction;
    relocation_list relocations = walker->function->section->relocations;
    walker->relocation = NULL;
    if (instruction->literal_size && relocations.count && elf_is_relocatable(&walker->object->elf))
        walker->relocation =
            relocation_at(relocations, walker->address + instruction->literal_offset);
    mark_interior(walker);
    isa_usage_add(&walker->progress.usage, instruction);
    if (instruction->op >= ISA_OP_CODE_END && instruction->op <= ISA_OP_JUMP)
        return control_execute(walker);
    execute(walker);
    return true;
}

/* A call or a trap may never come back, and then only padding follows. */
static bool may_end_function(enum isa_op op, bool may_have_ended)
{
    return op == ISA_OP_SWAP_PC || op == ISA_OP_CALL || op == ISA_OP_TRAP ||
           (op == ISA_OP_NOP && may_have_ended);
}

static void visit(struct walker *walker, uint32_t index)
{
    struct block *block = &walker->blocks.items[index];
    uint64_t address = block->address;
    if (mark_kind(walker, *mark_at(walker, address)) != MARK_LEADER)
        return;
    block->visits++;
    walker->block = index;
    walker->decoder.vgpr_msb = block->vgpr_msb;
    state_load(&walker->state, block->facts, block->written);
    uint64_t limit = limit_from(walker, address);
    bool may_have_ended = walker->progress.is_sweeping;
    while (walker->steps_left && fetch(walker, address, may_have_ended) && step(walker)) {
        const struct isa_instruction *instruction = &walker->instruction;
        spend(walker, 1);
        address += instruction->length;
        may_have_ended = may_end_function(instruction->op, may_have_ended);
        walker->vgpr_msb = walker->decoder.vgpr_msb;
        if (address >= limit) {
            if (!may_have_ended)
                control_fall_into(walker, address);
            return;
        }
        uint32_t *mark = mark_at(walker, address);
        /* What follows a loop waits until the loop is stable. */
        bool ends_loop = instruction->op == ISA_OP_COND_BRANCH && instruction->target <= 0;
        if (ends_loop || mark_kind(walker, *mark) == MARK_LEADER) {
            flow_branch(walker, address);
            return;
        }
        *mark = make_mark(walker, index, COVERAGE_START);
    }
}

static void drain(struct walker *walker)
{
    while (walker->queue.count)
        visit(walker, dequeue(walker));
}

/* A computed jump may land on anything in the function that no other branch reaches. */
static void sweep(struct walker *walker, uint64_t entry)
{
    walker->progress.is_sweeping = true;
    uint64_t limit = limit_from(walker, entry);
    for (uint64_t address = entry; address < limit && walker->steps_left; address += 4) {
        spend(walker, 1);
        if (walk_coverage(walker, address) != COVERAGE_NONE)
            continue;
        state_load(&walker->state, (struct facts){0}, ~(scalar_set)0);
        walker->vgpr_msb = 0;
        add_block(walker, address);
        drain(walker);
    }
}

void flow_run(struct walker *walker, uint64_t entry)
{
    walker->first_stamp += (uint32_t)walker->blocks.count + 1;
    walker->blocks.count = 0;
    walker->fact_pool.count = 0;
    walker->vgpr_msb = 0;
    add_block(walker, entry);
    drain(walker);
    if (walker->progress.has_computed_jump)
        sweep(walker, entry);
    walker->progress.is_exhausted = walker->steps_left == 0;
}
