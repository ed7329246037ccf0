#include "validate/metadata_keys.h"

const char *metadata_keys_fault(struct check *check, struct metadata_keys keys, uint32_t required,
                                const struct metadata_key *table)
{
    static const char *const types[] = {
        [METADATA_NUMBER] = "an unsigned number",
        [METADATA_FLAG] = "a boolean",
        [METADATA_STRING] = "a string",
        [METADATA_ARRAY] = "an array",
    };
    uint32_t missing = required & ~keys.present;
    if (keys.mistyped) {
        const struct metadata_key *key = &table[__builtin_ctz(keys.mistyped)];
        return check_text(check, "a %.*s that is not %s", BYTES_ARG(key->name), types[key->type]);
    }
    return missing ? check_text(check, "no %.*s", BYTES_ARG(table[__builtin_ctz(missing)].name))
                   : NULL;
}
