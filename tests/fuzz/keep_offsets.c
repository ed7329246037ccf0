/* A mutator for formats that are full of offsets, in which moving bytes mostly breaks the header.
 */
#include <stdlib.h>

#include "base/numbers.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (size == 0 || rand_r(&seed) % 16 == 0)
        return LLVMFuzzerMutate(data, size, max_size);

    /* A linked file is mostly padding, so try for a place that is not. */
    size_t start = (size_t)rand_r(&seed) % size;
    for (int tries = rand_r(&seed) % 8; tries && data[start] == 0; tries--)
        start = (size_t)rand_r(&seed) % size;
    size_t length = min_u64(size - start, 1U << rand_r(&seed) % 7);
    LLVMFuzzerMutate(data + start, length, length);
    return size;
}
