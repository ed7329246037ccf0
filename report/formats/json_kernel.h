/*
 * The kernels of the JSON report. They have a fixed shape and are nearly all of a report, so
 * only their names go through Jansson: building each as a tree made the report five times slower.
 */
#pragma once

#include "report/resource_table.h"

void json_write_kernel(FILE *out, const struct unit *unit, const struct unit_kernel *kernel);
void json_write_table_row(FILE *out, const struct table_row *row);
