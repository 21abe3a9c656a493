/* The trainer, compiled once for each instruction set and chosen at run time.

   Each inclusion of passes.h makes one path. Only its own functions use its instructions, so the module loads
   on any processor. All float32 paths add the same numbers in the same order, and so give the same bits.
   The source uses the vector operators of GCC and clang; with another compiler there is no path. */
#ifndef COMPSTRUCT_PATHS_H
#define COMPSTRUCT_PATHS_H

#include "network.h"

enum { MOST_PATHS = 3 };

/* C has no templates, so each path's functions get its suffix. */
#define vec NAMED(vec)
#define ivec NAMED(ivec)
#define clamp NAMED(clamp)
#define exponential NAMED(exponential)
#define logarithm NAMED(logarithm)
#define multiply_block NAMED(multiply_block)
#define multiply_strip NAMED(multiply_strip)
#define multiply_strips NAMED(multiply_strips)
#define multiply NAMED(multiply)
#define transpose NAMED(transpose)
#define activate NAMED(activate)
#define differentiate NAMED(differentiate)
#define largest NAMED(largest)
#define weight_of NAMED(weight_of)
#define normalise NAMED(normalise)
#define to_errors NAMED(to_errors)
#define dot NAMED(dot)
#define adamw NAMED(adamw)
#define pair_weights NAMED(pair_weights)
#define layer_outputs NAMED(layer_outputs)
#define layer_gradient NAMED(layer_gradient)
#define layer_errors NAMED(layer_errors)
#define forward NAMED(forward)
#define backward NAMED(backward)
#define train_on_tile NAMED(train_on_tile)
#define log_probabilities NAMED(log_probabilities)

#if defined(__GNUC__) && defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>

#define AVX2
#include "passes.h"
#undef AVX2

#define AVX512
#include "passes.h"

/* Older compilers do not know the bf16 instructions. */
#if __has_include(<avx512bf16intrin.h>)
#define BF16
#include "passes.h"
#undef BF16
#define HAS_BF16_PATH
#endif
#undef AVX512

/* Fills in the paths that this processor can run, the float32 ones from slowest to fastest, and counts them. */
static int find_paths(const Path **paths) {
    int count = 0;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return count;
    paths[count++] = &path_avx2;
    if (!__builtin_cpu_supports("avx512f")) return count;
    paths[count++] = &path_avx512;
#ifdef HAS_BF16_PATH
    unsigned a, b, c, d; /* Apple's runtime library may not know this feature by name. */
    if (__builtin_cpu_supports("avx512bw") && __get_cpuid_count(7, 1, &a, &b, &c, &d) && a >> 5 & 1)
        paths[count++] = &path_bf16;
#endif
    return count;
}

/* Saturated units give subnormal gradients, which are many times slower. This sets the calling thread
   to flush them to zero, and returns what restore_subnormals needs. */
static inline uint64_t flush_subnormals(void) {
    unsigned before = _mm_getcsr();
    _mm_setcsr(before | 0x8040);
    return before;
}
static inline void restore_subnormals(uint64_t before) { _mm_setcsr((unsigned)before); }

#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>

#define NEON
#include "passes.h"
#undef NEON

static int find_paths(const Path **paths) {
    paths[0] = &path_neon; /* Every 64-bit ARM has it. */
    return 1;
}

static inline void restore_subnormals(uint64_t before) {
    __asm__ volatile("msr fpcr, %0" : : "r"(before) : "memory");
}
static inline uint64_t flush_subnormals(void) {
    uint64_t before;
    __asm__ volatile("mrs %0, fpcr" : "=r"(before));
    restore_subnormals(before | 1 << 24);
    return before;
}

#else
static int find_paths(const Path **paths) { return 0; }
static inline uint64_t flush_subnormals(void) { return 0; }
static inline void restore_subnormals(uint64_t before) {}
#endif

#endif
