#include "part.h"
#define GLUE(a, b) a##b
#define CALL(op, ...) op __VA_OPT__(V(0),) __VA_ARGS__
#define TEXT(x) #x
#if defined(__gfx942__) && K * 2 > (1 << 2) ? 1 : 0
    CALL(v_mov_b32, GLUE(v, 1)) /* a
    comment */ ; it's
#elif 0
#error "no"
#endif
#include <missing.h>
#ifdef OTHER
#undef GLUE
#endif
    .ascii TEXT(a "b") \
      , "c"
