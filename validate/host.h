/* The rules of spec/host.md. */
#pragma once

#include "reader/host/host.h"
#include "validate/check.h"

/* Compares the unit's device code with what its host file registers. */
void validate_host_names(struct check *check);

/* The rules about a host file itself, and the link that it heads. */
void validate_hosts(struct check *check, host_list hosts);

void validate_host_reach(struct check *check, const struct host_file *host);
