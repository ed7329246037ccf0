/* Judging each change. New spills, lost occupancy, a lost target and a new error are regressions.
 */
#include "base/numbers.h"
#include "report/diff/diff.h"
#include "report/diff/pairing.h"

static void add_change(struct diff *diff, struct change change)
{
    *LIST_PUSH(&diff->arena, diff->changes) = change;
    diff->counts[change.verdict]++;
}

static bool can_regress(enum metric metric)
{
    return metric == METRIC_VGPR_SPILLS || metric == METRIC_SGPR_SPILLS ||
           metric == METRIC_OCCUPANCY;
}

/* Halving the occupancy weighs about as much as fifty new VGPR spills. */
static double harm_of(enum metric metric, double old, double new)
{
    if (metric == METRIC_OCCUPANCY)
        return 100 * (old - new) / (old + 1);
    if (can_regress(metric))
        return (new - old) / (metric == METRIC_SGPR_SPILLS ? 4 : 1);
    return (new - old) / (old + new);
}

static void compare_pair(struct diff *diff, const struct table_row *old,
                         const struct table_row *new)
{
    struct change change = {.old = old, .new = new, .verdict = VERDICT_IMPROVED};
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        uint64_t before = old->resources.figure[metric];
        uint64_t after = new->resources.figure[metric];
        if (before == after || !resource_row_has(&old->resources, metric) ||
            !resource_row_has(&new->resources, metric))
            continue;
        change.metrics |= 1U << metric;
        change.harm += harm_of(metric, (double)before, (double)after);
        if (metric_is_worse(metric, after, before) || metric == METRIC_WAVE_SIZE)
            change.verdict =
                max_u64(change.verdict, can_regress(metric) ? VERDICT_REGRESSED : VERDICT_CHANGED);
    }
    if (old->resources.is_stack_open != new->resources.is_stack_open)
        change.metrics |= 1U << METRIC_STACK;
    if (new->resources.is_stack_open && !old->resources.is_stack_open)
        change.verdict = max_u64(change.verdict, VERDICT_CHANGED);
    if (change.metrics)
        add_change(diff, change);
    else
        diff->unchanged_count++;
}

static void count_lost(struct diff *diff, struct name_map *positions, const char *target)
{
    void **slot = name_map_insert(positions, &diff->arena, bytes_of_string(target));
    if (!*slot) {
        size_t *position = *slot = ARENA_NEW(&diff->arena, size_t, 1);
        *position = diff->lost_targets.count;
        LIST_PUSH(&diff->arena, diff->lost_targets)->target = target;
    }
    diff->lost_targets.items[*(size_t *)*slot].kernel_count++;
}

static struct bytes key_of(struct arena *arena, const char *rule, const char *target,
                           const char *symbol)
{
    return bytes_of_string(
        arena_printf(arena, "%s %s %s", rule, target, pairing_stem(arena, symbol)));
}

/* Whether the new build has the old row's kernel, but not for the GPUs that the row served. */
static bool lost_its_target(struct pairing *pairing, struct name_map *built,
                            const struct table_row *old)
{
    struct arena *arena = pairing->arena;
    for (size_t i = built->count ? SIZE_MAX : 0; i < pairing->new->table.rows.count; i++) {
        struct table_row *row = pairing->new->table.rows.items[i];
        *name_map_insert(built, arena, key_of(arena, "", "", row->kernel)) = row;
        *name_map_insert(built, arena, key_of(arena, "", row->target, row->kernel)) = row;
    }
    const char *target = pairing_successor(pairing, old->target);
    return name_map_find(built, key_of(arena, "", "", old->kernel)) &&
           !name_map_find(built, key_of(arena, "", target, old->kernel));
}

static void compare_kernels(struct diff *diff, struct pairing *pairing)
{
    struct name_map lost_positions = {0};
    struct name_map built = {0};
    for (size_t i = 0; i < pairing->old->table.rows.count; i++) {
        const struct table_row *old = pairing->old->table.rows.items[i];
        if (pairing->partners[i])
            compare_pair(diff, old, pairing->partners[i]);
        else if (!pairing_successor(pairing, old->target))
            count_lost(diff, &lost_positions, old->target);
        else if (lost_its_target(pairing, &built, old))
            add_change(diff,
                       (struct change){.old = old, .verdict = VERDICT_REGRESSED, .harm = 1e30});
        else
            add_change(diff, (struct change){.old = old, .verdict = VERDICT_REMOVED});
    }
    for (size_t i = 0; i < pairing->new->table.rows.count; i++) {
        const struct table_row *new = pairing->new->table.rows.items[i];
        double spills = (double)new->resources.figure[METRIC_VGPR_SPILLS];
        if (!pairing->is_taken[i])
            add_change(diff, (struct change){.new = new, .verdict = VERDICT_ADDED, .harm = spills});
    }
}

/* An error is the same one when its rule, target and symbol are, whatever its figures. */
static void compare_errors(struct diff *diff, const struct pairing *pairing)
{
    struct arena *arena = &diff->arena;
    struct name_map counts = {0};
    FOR_EACH (error, pairing->old->errors) {
        const char *target = pairing_successor(pairing, error->target);
        void **count = name_map_insert(
            &counts, arena,
            key_of(arena, error->rule, target ? target : error->target, error->symbol));
        *count = *count ? *count : ARENA_NEW(arena, size_t, 1);
        ++*(size_t *)*count;
    }
    diff->fixed_error_count = pairing->old->errors.count;
    FOR_EACH (error, pairing->new->errors) {
        size_t *count =
            name_map_find(&counts, key_of(arena, error->rule, error->target, error->symbol));
        if (!count || *count == 0) {
            *LIST_PUSH(arena, diff->new_errors) = error;
            continue;
        }
        --*count;
        diff->fixed_error_count--;
    }
}

static int worst_first(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    if (a->verdict != b->verdict)
        return compare_u64(b->verdict, a->verdict);
    if (a->harm != b->harm)
        return a->harm < b->harm ? 1 : -1;
    int order = strcmp(change_row(a)->kernel, change_row(b)->kernel);
    order = order ? order : strcmp(change_row(a)->target, change_row(b)->target);
    return order ? order : strcmp(change_row(a)->unit, change_row(b)->unit);
}

void diff_compare(struct diff *diff, const struct snapshot *old, const struct snapshot *new)
{
    *diff = (struct diff){0};
    struct pairing pairing = pairing_make(&diff->arena, old, new);
    compare_kernels(diff, &pairing);
    compare_errors(diff, &pairing);
    LIST_SORT(diff->changes, worst_first);
}

void diff_release(struct diff *diff)
{
    arena_release(&diff->arena);
}
