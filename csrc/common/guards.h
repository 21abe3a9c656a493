/* An arena cuts many arrays from one block, within which AddressSanitizer would see no overrun. In a
   sanitized build a forbidden gap follows each array, and a block's spare room is forbidden too. In any
   other build these macros do nothing. */
#ifndef COMPSTRUCT_GUARDS_H
#define COMPSTRUCT_GUARDS_H

#ifdef COMPSTRUCT_SANITIZE
#include <sanitizer/asan_interface.h>
#define GAP_BYTES 32
#define forbid_bytes(data, size) __asan_poison_memory_region(data, size)
#define allow_bytes(data, size) __asan_unpoison_memory_region(data, size)
#else
#define GAP_BYTES 0
#define forbid_bytes(data, size) ((void)0)
#define allow_bytes(data, size) ((void)0)
#endif

#endif
