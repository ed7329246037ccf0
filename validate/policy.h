/* What a project demands of its kernels, and what it has chosen to put up with. */
#pragma once

#include "callgraph/assumptions.h"
#include "callgraph/resources.h"
#include "validate/check.h"

/* A NULL pattern matches everything. */
struct budget {
    struct config_entry entry;
    const char *kernel;
    const char *target;
    const uint64_t *limits[METRIC_COUNT]; /* NULL where it sets none */
};

struct suppression {
    struct config_entry entry;
    const char *rule;
    const char *kernel;
    const char *symbol;
    const char *object;
    const char *target;
    const char *reason;
};

struct policy {
    const char *path; /* of the configuration file */
    LIST(struct budget) budgets;
    LIST(struct suppression) suppressions;
    const uint64_t *newest_version; /* of code objects; NULL: any */
    struct assumptions assumptions;
};

/* The rest do nothing when check->options has no policy. */

/* Holds check->unit, which must be analysed, to the budgets and the newest version. */
void policy_check_unit(struct check *check);

/* Moves the findings that a suppression matches to findings->suppressed. */
void policy_suppress(struct check *check);

/* Reports the entries that no unit used. Call it once, after every input is checked in full. */
void policy_report_unused(struct check *check);
