# The vector routines of the C headers.
#
# Needs no other include.

cdef extern from "vectors.h" nogil:
    enum: LANES
    bint has_vectors()
    unsigned flush_subnormals()
    void restore_subnormals(unsigned before)

cdef extern from "products.h" nogil:
    void multiply(
        int rows, int columns, int depth, const float* a, Py_ssize_t a_row, Py_ssize_t a_step,
        const float* b, Py_ssize_t b_row, float* c, Py_ssize_t c_row, bint add,
    )
    void transpose(int rows, int columns, const float* a, Py_ssize_t in_row, float* out, Py_ssize_t out_row)

cdef extern from "elementwise.h" nogil:
    void activate(int block, int pixels, Py_ssize_t stride, float* z, float* gauss_slope)
    void differentiate(
        int block, int pixels, Py_ssize_t stride, const float* output, const float* slope, float* gradient
    )
    void normalise(int values, int pixels, Py_ssize_t stride, float* logits)
    void to_errors(
        int values, int pixels, Py_ssize_t stride, float* logits, const float* shares, const float* targets,
        Py_ssize_t target_stride,
    )
    double dot(Py_ssize_t count, const float* a, const float* b)
    void adamw(
        Py_ssize_t count, float* weights, const float* gradient, float* means, float* squares, float clip,
        float beta1, float beta2, float decay, float rate, float epsilon,
    )
