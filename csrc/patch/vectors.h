/* Eight floats at a time, in AVX2 with FMA. Only functions marked SIMD use those, so the module loads
   on any processor; call none of them unless has_vectors(). Elsewhere than x86-64 they are empty. */
#ifndef COMPSTRUCT_VECTORS_H
#define COMPSTRUCT_VECTORS_H

#include <stddef.h>

#define LANES 8

#if defined(__x86_64__) && defined(__GNUC__)
#define VECTORS 1
#include <immintrin.h>

#define SIMD static __attribute__((target("avx2,fma")))
#define SIMD_INLINE SIMD inline __attribute__((always_inline))

typedef __m256 vec;
#define load _mm256_loadu_ps
#define store _mm256_storeu_ps
#define splat _mm256_set1_ps
#define fmadd _mm256_fmadd_ps

static int has_vectors(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

/* Saturated units give subnormal gradients, which are many times slower. This sets the calling thread
   to flush them to zero, and returns what restore_subnormals needs. */
static unsigned flush_subnormals(void) {
    unsigned before = _mm_getcsr();
    _mm_setcsr(before | 0x8040);
    return before;
}
static void restore_subnormals(unsigned before) { _mm_setcsr(before); }

SIMD_INLINE vec clamp(vec x, float reach) {
    return _mm256_min_ps(splat(reach), _mm256_max_ps(splat(-reach), x));
}

SIMD_INLINE double total(vec x) {
    return (double)x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7];
}

/* For |x| ≤ 80: 2^n · e^r with |r| ≤ ln(2)/2, and Taylor's series to r⁶, which errs by 2e-7. */
SIMD_INLINE vec exponential(vec x) {
    vec rounder = splat(12582912.0f); /* 1.5 · 2²³: adding it leaves a whole number in the low bits */
    vec shifted = fmadd(x, splat(1.44269504f), rounder), n = shifted - rounder;
    vec r = fmadd(n, splat(-0.693147181f), x), y = splat(1.0f / 720);
    y = fmadd(y, r, splat(1.0f / 120));
    y = fmadd(y, r, splat(1.0f / 24));
    y = fmadd(y, r, splat(1.0f / 6));
    y = fmadd(y, r, splat(0.5f));
    y = fmadd(y, r, splat(1.0f));
    y = fmadd(y, r, splat(1.0f));
    return (vec)_mm256_add_epi32((__m256i)y, _mm256_slli_epi32((__m256i)shifted, 23));
}

/* For x > 0: x = 2^n · m with m within √2 of 1, and ln m = 2·atanh(s) for s = (m − 1)/(m + 1). */
SIMD_INLINE vec logarithm(vec x) {
    __m256i n = _mm256_srai_epi32(_mm256_sub_epi32((__m256i)x, (__m256i)splat(0.70710678f)), 23);
    vec m = (vec)_mm256_sub_epi32((__m256i)x, _mm256_slli_epi32(n, 23));
    vec s = (m - 1.0f) / (m + 1.0f), square = s * s, y = splat(2.0f / 9);
    y = fmadd(y, square, splat(2.0f / 7));
    y = fmadd(y, square, splat(2.0f / 5));
    y = fmadd(y, square, splat(2.0f / 3));
    y = fmadd(y, square, splat(2.0f));
    return fmadd(_mm256_cvtepi32_ps(n), splat(0.693147181f), y * s);
}

#else
#define has_vectors() 0
#define flush_subnormals() 0
#define restore_subnormals(...) ((void)0)
#endif

#endif
