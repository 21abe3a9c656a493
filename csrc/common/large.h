/* Hints for arrays that outgrow the caches. Where a platform lacks one, it does nothing. */
#ifndef COMPSTRUCT_LARGE_H
#define COMPSTRUCT_LARGE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define prefetch(address) __builtin_prefetch(address)
#else
#define prefetch(address) ((void)0)
#endif

#ifdef __linux__
#include <sys/mman.h>
/* As NumPy does for its arrays: with small pages, nearly every random access would miss the TLB. */
static inline void prefer_huge_pages(void *data, size_t size) {
    size_t skipped = -(uintptr_t)data % 4096;
    madvise((char *)data + skipped, size - skipped, MADV_HUGEPAGE);
}
#else
#define prefer_huge_pages(data, size) ((void)0)
#endif

#endif
