/* All that differs between instruction sets, and the exponential and logarithm. Included once for each path.

   `load_upto` and `store_upto` touch at most `left` floats, a multiple of PADDING. Only a vector that is
   wider than PADDING can reach past the end of a row. */
#undef NAMED
#undef NAME
#undef TARGET
#undef LANES
#undef REGISTERS
#undef load
#undef store
#undef load_upto
#undef store_upto
#undef splat
#undef fmadd
#undef minimum
#undef maximum
#undef square_root
#undef to_floats

#if defined(AVX2)
#define NAMED(name) name##_avx2
#define NAME "avx2"
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define REGISTERS 16
typedef __m256 vec;
#define load _mm256_loadu_ps
#define store _mm256_storeu_ps
#define splat _mm256_set1_ps
#define fmadd _mm256_fmadd_ps
#define minimum _mm256_min_ps
#define maximum _mm256_max_ps
#define square_root _mm256_sqrt_ps
#define to_floats(n) _mm256_cvtepi32_ps((__m256i)(n))

#elif defined(AVX512)
#ifdef BF16
#define NAMED(name) name##_bf16
#define NAME "bf16"
#define TARGET __attribute__((target("avx2,fma,avx512f,avx512bw,avx512bf16")))
#else
#define NAMED(name) name##_avx512
#define NAME "avx512"
#define TARGET __attribute__((target("avx2,fma,avx512f")))
#endif
#define LANES 16
#define REGISTERS 32
typedef __m512 vec;
#define load _mm512_loadu_ps
#define store _mm512_storeu_ps
#define load_upto(at, left) _mm512_maskz_loadu_ps((left) < LANES ? 0xFF : 0xFFFF, at)
#define store_upto(at, left, x) _mm512_mask_storeu_ps(at, (left) < LANES ? 0xFF : 0xFFFF, x)
#define splat _mm512_set1_ps
#define fmadd _mm512_fmadd_ps
#define minimum _mm512_min_ps
#define maximum _mm512_max_ps
#define square_root _mm512_sqrt_ps
#define to_floats(n) _mm512_cvtepi32_ps((__m512i)(n))

#elif defined(NEON)
#define NAMED(name) name##_neon
#define NAME "neon"
#define TARGET
#define LANES 4
#define REGISTERS 32
typedef float32x4_t vec;
#define load vld1q_f32
#define store vst1q_f32
#define splat vdupq_n_f32
#define fmadd(a, b, c) vfmaq_f32(c, a, b)
#define minimum vminq_f32
#define maximum vmaxq_f32
#define square_root vsqrtq_f32
#define to_floats(n) vcvtq_f32_s32((int32x4_t)(n))
#endif

#ifndef load_upto
#define load_upto(at, left) load(at)
#define store_upto(at, left, x) store(at, x)
#endif

#define SIMD static TARGET __attribute__((noinline))
#define SIMD_INLINE static inline TARGET __attribute__((always_inline))

typedef uint32_t ivec __attribute__((vector_size(4 * LANES)));

SIMD_INLINE vec clamp(vec x, float reach) { return minimum(splat(reach), maximum(splat(-reach), x)); }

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
    return (vec)((ivec)y + ((ivec)shifted << 23));
}

/* For x ≥ 1: x = 2^n · m with m within √2 of 1, and ln m = 2·atanh(s) for s = (m − 1)/(m + 1). */
SIMD_INLINE vec logarithm(vec x) {
    ivec n = ((ivec)x - (ivec)splat(0.70710678f)) >> 23;
    vec m = (vec)((ivec)x - (n << 23));
    vec s = (m - 1.0f) / (m + 1.0f), square = s * s, y = splat(2.0f / 9);
    y = fmadd(y, square, splat(2.0f / 7));
    y = fmadd(y, square, splat(2.0f / 5));
    y = fmadd(y, square, splat(2.0f / 3));
    y = fmadd(y, square, splat(2.0f));
    return fmadd(to_floats(n), splat(0.693147181f), y * s);
}
