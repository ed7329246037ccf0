/* A kernel's resources as JSON values. */
#include "report/dump.h"

json_t *value_resources(const struct resource_row *row)
{
    json_t *value = json_object();
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        value_set(value, metric_name(metric),
                  resource_row_has(row, metric) ? value_number(row->figure[metric]) : json_null());
    value_set(value, "stack_open", json_boolean(row->is_stack_open));
    if (resource_row_has(row, METRIC_OCCUPANCY)) {
        const struct occupancy *occupancy = &row->occupancy;
        value_set(value, "max_occupancy", value_number(occupancy->most_waves));
        value_set(value, "limited_by", json_string(occupancy_limit_name(occupancy->limit)));
        value_set(value, "to_save", value_number(occupancy->to_save));
        value_set(value, "next_occupancy", value_number(occupancy->next_waves));
    }
    return value;
}

json_t *value_table_row(const struct table_row *row)
{
    json_t *value = json_object();
    value_set(value, "name", value_string(row->kernel));
    value_set(value, "unit", value_number(row->unit_index));
    value_set(value, "target", value_string(row->target));
    value_set(value, "resources", value_resources(&row->resources));
    return value;
}
