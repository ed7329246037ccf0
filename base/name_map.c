#include "base/name_map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct name_map_slot {
    const uint8_t *key;
    uint32_t key_size;
    uint32_t hash; /* 0 marks an empty slot */
    void *value;
};

static uint32_t hash_of(struct bytes key)
{
    /* A seed that address-space randomisation picks keeps crafted names from colliding. */
    static const char anchor;
    return (uint32_t)XXH3_64bits_withSeed(key.data, key.size, (uintptr_t)&anchor) | 1U << 31;
}

static struct name_map_slot *probe(const struct name_map *map, struct bytes key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct name_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (slot->hash == 0 ||
            (slot->hash == hash && bytes_equal((struct bytes){slot->key, slot->key_size}, key)))
            return slot;
    }
}

void name_map_reserve(struct name_map *map, struct arena *arena, size_t count)
{
    size_t capacity = map->capacity ? map->capacity : 8;
    while (capacity / 4 * 3 < count)
        capacity *= 2;
    if (capacity == map->capacity)
        return;
    struct name_map old = *map;
    map->slots = ARENA_NEW(arena, struct name_map_slot, capacity);
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        struct name_map_slot slot = old.slots[i];
        if (slot.hash)
            *probe(map, (struct bytes){slot.key, slot.key_size}, slot.hash) = slot;
    }
}

void **name_map_insert(struct name_map *map, struct arena *arena, struct bytes key)
{
    name_map_reserve(map, arena, map->count + 1);
    uint32_t hash = hash_of(key);
    struct name_map_slot *slot = probe(map, key, hash);
    if (slot->hash == 0) {
        *slot = (struct name_map_slot){key.data, (uint32_t)key.size, hash, NULL};
        map->count++;
    }
    return &slot->value;
}

void *name_map_find(const struct name_map *map, struct bytes key)
{
    return map->count ? probe(map, key, hash_of(key))->value : NULL;
}
