/*
 * Finds a function's blocks while it executes them, and visits each until its state is stable.
 *
 * The lowest block goes first, so code without loops is decoded once. Each word that was read has
 * a mark, which names its block. Marks carry stamps that only grow, so no walk has to clear them.
 */
#include <stdlib.h>

#include "base/numbers.h"
#include "reader/code/walker.h"

enum {
    STEPS_PER_STORED_FACT = 4, /* so that the limit on steps bounds memory too */
    PREFETCH_BYTES = 256,
    MARK_BITS = 2,
    MARK_LEADER = 3, /* after enum coverage */
    LAST_FIRST_STAMP = 1 << 29,
};

/* Fresh pages cost nothing until they are touched, so little code in a large section is cheap. */
static void prepare_marks(struct walker *walker)
{
    size_t count = walker->function->section->bytes.size / 4 + 1;
    walker->first_stamp += (uint32_t)walker->blocks.count + 1;
    if (count <= walker->mark_count && walker->first_stamp <= LAST_FIRST_STAMP)
        return;
    free(walker->marks);
    walker->mark_count = 2 * count;
    walker->marks = must_allocate(calloc(walker->mark_count, sizeof *walker->marks));
    walker->first_stamp = 1;
}

static uint32_t *mark_at(const struct walker *walker, uint64_t address)
{
    return &walker->marks[(address - walker->function->section->address) / 4];
}

static unsigned mark_kind(const struct walker *walker, uint32_t mark)
{
    return mark >> MARK_BITS < walker->first_stamp ? COVERAGE_NONE : mark & ((1 << MARK_BITS) - 1);
}

static bool is_leader(const struct walker *walker, uint32_t mark)
{
    return mark_kind(walker, mark) == MARK_LEADER;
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
    struct facts facts = {reserve_facts(walker, state->count), 0};
    /* A loop's counter would cost it another visit, and only an address can need a constant. */
    for (size_t i = 0; i < state->count; i++)
        if (state->facts[i].kind != VALUE_CONSTANT || walker->targets.count)
            facts.items[facts.count++] = state->facts[i];
    walker->fact_pool.count += facts.count;
    spend(walker, STEPS_PER_STORED_FACT * facts.count);
    uint32_t block = (uint32_t)walker->blocks.count;
    *LIST_PUSH(&walker->scratch, walker->blocks) = (struct block){.address = address,
                                                                  .facts = facts,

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
    bool has_changed = false;
    while (held.count || added.count) {
        uint32_t location = (uint32_t)min_u64(next_location(held), next_location(added));
        struct value before = take_fact(&held, location);
        struct value after = value_join(walker, before, take_fact(&added, location),
                                        location >> LANE_BITS < LINK_REGISTER);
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
        spend(walker, STEPS_PER_STORED_FACT * joined.count);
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

/* A block's instructions, as they are read. */
struct run {
    struct bytes code; /* to the end of the section */
    uint64_t address;
    uint64_t limit;      /* where it leaves the function */
    uint64_t prefetched; /* the digests up to here are on their way */
    uint32_t *mark;
    const struct relocation *relocation; /* the first at or after `address` */
    const struct relocation *end;
    bool may_have_ended; /* nothing need follow the last instruction */
};

static struct run start_run(const struct walker *walker, uint64_t address)
{
    const struct section *section = walker->function->section;
    struct run run = {.code = bytes_from(section->bytes, address - section->address),
                      .address = address,
                      .limit = limit_from(walker, address),
                      .mark = mark_at(walker, address),
                      .may_have_ended = walker->progress.is_sweeping};
    relocation_list relocations = section->relocations;
    if (relocations.count && elf_is_relocatable(&walker->object->elf)) {
        run.relocation = relocations.items + LIST_LOWER_BOUND(relocations, address, address);
        run.end = relocations.items + relocations.count;
    }
    return run;
}

static void advance(struct run *run, size_t length)
{
    run->code = (struct bytes){run->code.data + length, run->code.size - length};
    run->address += length;
    run->mark += length / 4;
}

static void note_bad_word(struct progress *progress, uint64_t address)
{
    if (progress->is_sweeping || progress->has_bad_word)
        return;
    progress->has_bad_word = true;
    progress->bad_word = address;
}

static void add_usage(struct isa_usage *usage, const struct isa_usage *added)
{
    usage->vgprs = (uint16_t)max_u64(usage->vgprs, added->vgprs);
    usage->agprs = (uint16_t)max_u64(usage->agprs, added->agprs);
    usage->sgprs = (uint16_t)max_u64(usage->sgprs, added->sgprs);
    usage->traits |= added->traits;
    usage->vcc |= added->vcc;
    usage->flat_scratch |= added->flat_scratch;
}

/* Claims the instruction's further words. A block that starts among them is a stray's. */
static void mark_interior(struct walker *walker, const struct run *run, unsigned words)
{
    uint32_t interior = make_mark(walker, walker->block, COVERAGE_INTERIOR);
    /* One word or two, in no order that a processor could predict: this takes no branch. */
    if (__builtin_expect((words <= 2) & !is_leader(walker, run->mark[1]), 1)) {
        uint32_t own = run->mark[0];
        run->mark[words - 1] = interior;
        run->mark[0] = own;
        return;
    }
    for (unsigned word = 1; word < words; word++) {
        if (is_leader(walker, run->mark[word])) {
            walker->address = run->address;
            control_note_stray(walker, STRAY_SPLIT, run->address + 4ULL * word);
        }
        run->mark[word] = interior;
    }
}

static const struct digest *fetch(struct walker *walker, struct run *run)
{
    uint32_t decoder = digest_decoder_id(&walker->decoder);
    if (run->address >= run->prefetched) {
        size_t size = min_u64(PREFETCH_BYTES, run->limit - run->address);
        digest_prefetch(&walker->digests, decoder, (struct bytes){run->code.data, size});
        run->prefetched = run->address + size;
    }
    walker->vgpr_msb = walker->decoder.vgpr_msb;
    const struct digest *digest =
        run->code.size >= 8 && !walker->vgpr_msb
            ? digest_recall(&walker->digests, decoder, load_le(run->code.data, 8))
            : NULL;
    return digest ? digest : digest_find(&walker->digests, &walker->decoder, run->code);
}

/* Returns whether the next instruction follows. */
static bool execute_decoded(struct walker *walker, struct run *run, const struct decoded *decoded)
{
    const struct isa_instruction *instruction = &decoded->instruction;
    enum isa_op op = instruction->op;
    walker->instruction = instruction;
    walker->operands_by_role = decoded->by_role;
    walker->address = run->address;
    walker->relocation = NULL;
    for (; run->relocation != run->end &&
           run->relocation->address < run->address + instruction->length;
         run->relocation++)
        if (run->relocation->address == run->address + instruction->literal_offset &&
            (instruction->literal_size || op_is_control(op)))
            walker->relocation = run->relocation;
    /* A call or a trap may never come back, and then only padding follows. */
    run->may_have_ended = op == ISA_OP_SWAP_PC || op == ISA_OP_CALL || op == ISA_OP_TRAP;
    if (op_is_control(op))
        return control_execute(walker);
    execute(walker);
    return true;
}

enum sequel { SEQUEL_NONE, SEQUEL_SAME_BLOCK, SEQUEL_NEW_BLOCK };

static enum sequel step(struct walker *walker, struct run *run)
{
    /* Linkers pad with zeros, which older processors would take for v_cndmask_b32. */
    if (run->may_have_ended && run->code.size >= 4 && load_le(run->code.data, 4) == 0)
        return SEQUEL_NONE;
    const struct digest *digest = fetch(walker, run);
    if (!digest) {
        note_bad_word(&walker->progress, run->address);
        return SEQUEL_NONE;
    }
    const struct decoded *decoded = digest_decoded(&walker->digests, digest);
    unsigned length = digest->length;
    enum sequel sequel = SEQUEL_SAME_BLOCK;
    mark_interior(walker, run, length / 4);
    add_usage(&walker->progress.usage, &digest->usage);
    if (register_filters_meet(&digest->named, &walker->state.known) ||
        (run->relocation != run->end && run->relocation->address < run->address + length)) {
        if (!execute_decoded(walker, run, decoded))
            return SEQUEL_NONE;
        /* What follows a loop waits until the loop is stable. */
        if (decoded->instruction.op == ISA_OP_COND_BRANCH && decoded->instruction.target <= 0)
            sequel = SEQUEL_NEW_BLOCK;
    } else if (run->may_have_ended) {
        run->may_have_ended = decoded->instruction.op == ISA_OP_NOP;
    }
    walker->progress.written |= digest->written;
    advance(run, length);
    return sequel;
}

static void visit(struct walker *walker, uint32_t index)
{
    struct block *block = &walker->blocks.items[index];
    uint64_t start = block->address;
    if (!is_leader(walker, *mark_at(walker, start)) || !walker->steps_left)
        return;
    block->visits++;
    walker->block = index;
    walker->decoder.vgpr_msb = block->vgpr_msb;
    state_load(&walker->state, block->facts);
    uint32_t start_mark = make_mark(walker, index, COVERAGE_START);
    struct run run = start_run(walker, start);
    enum sequel sequel;
    while ((sequel = step(walker, &run)) == SEQUEL_SAME_BLOCK && run.address < run.limit &&
           !is_leader(walker, *run.mark))
        *run.mark = start_mark;
    spend(walker, (run.address - start) / 4 + 1);
    walker->vgpr_msb = walker->decoder.vgpr_msb;
    if (sequel == SEQUEL_NONE)
        return;
    walker->address = run.address - 4;
    if (run.address < run.limit)
        flow_branch(walker, run.address);
    else if (!run.may_have_ended)
        control_fall_into(walker, run.address);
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
        state_load(&walker->state, (struct facts){0});
        walker->vgpr_msb = 0;
        add_block(walker, address);
        drain(walker);
    }
}

void flow_run(struct walker *walker, uint64_t entry)
{
    prepare_marks(walker);
    walker->blocks.count = 0;
    walker->fact_pool.count = 0;
    walker->vgpr_msb = 0;
    add_block(walker, entry);
    drain(walker);
    if (walker->progress.has_computed_jump)
        sweep(walker, entry);
    walker->progress.is_exhausted = walker->steps_left == 0;
}
