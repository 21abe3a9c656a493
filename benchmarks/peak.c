/* The most arithmetic that one core can do: independent multiply-adds, with nothing to load or store.
   Each function returns the floating-point operations that it did. images.py compiles and times them. */

#define TWELVE(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9) step(10) step(11)

#ifdef __x86_64__
#define PEAK(name, step, operations)                                                                    \
    double name(long rounds) {                                                                          \
        __asm__ volatile("vzeroall; 1: " TWELVE(step) "dec %0; jnz 1b; vzeroupper"                      \
                         : "=r"((long){0})                                                              \
                         : "0"(rounds)                                                                  \
                         : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                           "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");               \
        return 12.0 * operations * rounds;                                                              \
    }
#define AVX2(i) "vfmadd231ps %%ymm14, %%ymm15, %%ymm" #i ";"
#define AVX512(i) "vfmadd231ps %%zmm14, %%zmm15, %%zmm" #i ";"
#define BF16(i) "vdpbf16ps %%zmm14, %%zmm15, %%zmm" #i ";"
PEAK(avx2, AVX2, 16)
PEAK(avx512, AVX512, 32)
PEAK(bf16, BF16, 64)
#endif
