; A and B are packed alike: for each step of 4 along k, 64 floats in the order of the lanes that need them.
.set STEP_BYTES, 64 * 4

.if K % 4
    .error "K must be a multiple of 4"
.endif
