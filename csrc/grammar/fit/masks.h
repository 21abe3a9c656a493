/* Sets of positions as machine words. */
#ifndef COMPSTRUCT_MASKS_H
#define COMPSTRUCT_MASKS_H

#include <stdint.h>

typedef uint64_t narrow_mask;

#ifdef _MSC_VER
#include <intrin.h>
static inline int lowest_narrow(narrow_mask mask) {
    unsigned long position;
    _BitScanForward64(&position, mask);
    return (int)position;
}
#else
static inline int lowest_narrow(narrow_mask mask) { return __builtin_ctzll(mask); }
#endif

/* Baseline x86-64 has no instruction for this. Where there is one, compilers recognise the idiom. */
static inline int count_narrow(narrow_mask mask) {
    mask -= mask >> 1 & 0x5555555555555555ULL;
    mask = (mask & 0x3333333333333333ULL) + (mask >> 2 & 0x3333333333333333ULL);
    return (int)(((mask + (mask >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56);
}

#ifdef __SIZEOF_INT128__
/* Aligned like a word, so that it can lie in any buffer. */
typedef unsigned __int128 wide_mask __attribute__((aligned(8)));
static inline int lowest_wide(wide_mask mask) {
    uint64_t low = (uint64_t)mask, high = (uint64_t)(mask >> 64);
    uint64_t low_is_empty = -(uint64_t)(low == 0); /* a branch here would be a coin toss */
    return lowest_narrow(low | (high & low_is_empty)) + (int)(64 & low_is_empty);
}
static inline int count_wide(wide_mask mask) {
    return count_narrow((uint64_t)mask) + count_narrow((uint64_t)(mask >> 64));
}
#else
/* Without 128-bit integers the suffix array takes over from 65 symbols, with the same answers. */
typedef uint64_t wide_mask;
#define lowest_wide lowest_narrow
#define count_wide count_narrow
#endif

#endif
