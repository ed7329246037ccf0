#include "reader/isa/starts.h"

#include "reader/isa/lanes.h"

bool starts_miss_a_branch(const uint8_t *starts, const struct isa_range *range)
{
    size_t words = range->decoded / 4;
    bool are_all_met = true;
    for (size_t first = 0; first < words; first += STARTS_PER_STEP) {
        for (uint64_t branches = top_bits(starts + first); branches; branches &= branches - 1) {
            size_t branch = first + (size_t)__builtin_ctzll(branches);
            /* Every branch is one word, whose low half counts words from the next. */
            const uint8_t *offset = range->code + 4 * branch;
            size_t target = branch + 1 + (size_t)(int16_t)(offset[0] | offset[1] << 8);
            are_all_met &= target < words && starts[target];
        }
    }
    return !are_all_met;
}
