/*
 * Eight 16-bit lanes, one for each operand of an instruction, and the few operations of the scan
 * that compilers do not find by themselves. Nothing else in the scan knows the host's processor.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "reader/isa/table.h"

enum { LANE_COUNT = 8, LANE_BYTES = 16 };

typedef uint16_t lanes __attribute__((vector_size(LANE_BYTES)));

/*
 * wide_lanes holds the lanes of as many instructions as fit a register. A function that uses these
 * operations is LANES_TARGET or LANES_INLINE, and runs only if lanes_are_supported().
 */
#if defined(__x86_64__) && !defined(ISA_PORTABLE_LANES)
#include <immintrin.h>

#define LANES_TARGET __attribute__((target("avx2,bmi,bmi2")))
#define LANES_INLINE LANES_TARGET __attribute__((always_inline)) static inline

typedef uint16_t wide_lanes __attribute__((vector_size(2 * LANE_BYTES), may_alias));

static inline bool lanes_are_supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

/* Each byte of `indices` picks one of the 16 at `bytes`. */
LANES_INLINE lanes lanes_pick(const uint8_t *bytes, lanes indices)
{
    return (lanes)_mm_shuffle_epi8(_mm_loadu_si128((const void *)bytes), (__m128i)indices);
}

/* Byte by byte, stopping at 255. */
LANES_INLINE lanes lanes_add_bytes(lanes a, lanes b)
{
    return (lanes)_mm_adds_epu8((__m128i)a, (__m128i)b);
}

LANES_INLINE bool lanes_any_equal(lanes a, lanes b)
{
    return _mm_movemask_epi8((__m128i)(a == b)) != 0;
}

LANES_INLINE wide_lanes lanes_max(wide_lanes a, wide_lanes b)
{
    return (wide_lanes)_mm256_max_epu16((__m256i)a, (__m256i)b);
}

/* The low byte of `where` is the field's position, and the next its size. Bits past 63 are 0. */
LANES_INLINE uint64_t bit_field(uint64_t word, uint64_t where)
{
    return __bextr_u64(word, where);
}

/* The top bit of each of 64 bytes. Every x86-64 processor can run this one. */
static inline uint64_t top_bits(const uint8_t *bytes)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < 64; i += 16)
        bits |= (uint64_t)_mm_movemask_epi8(_mm_loadu_si128((const void *)(bytes + i))) << i;
    return bits;
}

#else
#ifdef __AARCH64EL__
#include <arm_neon.h>
#endif

#define LANES_TARGET
#define LANES_INLINE __attribute__((always_inline)) static inline

typedef uint16_t wide_lanes __attribute__((vector_size(LANE_BYTES), may_alias));

static inline bool lanes_are_supported(void)
{
    return true;
}

LANES_INLINE lanes lanes_pick(const uint8_t *bytes, lanes indices)
{
#ifdef __AARCH64EL__
    return (lanes)vqtbl1q_u8(vld1q_u8(bytes), (uint8x16_t)indices);
#else
    lanes picked = {0};
    for (unsigned i = 0; i < LANE_COUNT; i++)
        picked[i] = (uint16_t)(bytes[indices[i] & 0xff] | bytes[indices[i] >> 8] << 8);
    return picked;
#endif
}

LANES_INLINE lanes lanes_add_bytes(lanes a, lanes b)
{
    typedef uint8_t bytes __attribute__((vector_size(LANE_BYTES)));
    bytes sum = (bytes)a + (bytes)b;
    return (lanes)(sum | (bytes)(sum < (bytes)a));
}

LANES_INLINE bool lanes_any_equal(lanes a, lanes b)
{
    typedef uint64_t halves __attribute__((vector_size(LANE_BYTES)));
    halves equal = (halves)(a == b);
    return equal[0] | equal[1];
}

LANES_INLINE wide_lanes lanes_max(wide_lanes a, wide_lanes b)
{
    wide_lanes a_wins = (wide_lanes)(a > b);
    return (a & a_wins) | (b & ~a_wins);
}

LANES_INLINE uint64_t bit_field(uint64_t word, uint64_t where)
{
    uint64_t shifted = (uint8_t)where < 64 ? word >> (uint8_t)where : 0;
    return shifted & ((1ULL << (uint8_t)(where >> 8)) - 1);
}

static inline uint64_t top_bits(const uint8_t *bytes)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < 64; i += 8)
        bits |= (isa_load64(bytes + i) & 0x8080808080808080) * 0x2040810204081 >> 56 << i;
    return bits;
}

#endif
