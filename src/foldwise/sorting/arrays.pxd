from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer

cdef extern from *:
    """
    _Static_assert(sizeof(long) == 8, "Foldwise needs a 64-bit system.");
    #define clear_rows(first, count) memset(first, 0, (count) * sizeof *(first))
    #define prefetch(first, row) __builtin_prefetch((first) + (row))
    """
    void clear "clear_rows"(void* first, long count) noexcept nogil
    void prefetch(const void* first, long row) noexcept nogil


cdef inline float single(double value) noexcept nogil:
    return value


cdef inline long whole(long value) noexcept nogil:
    return value


cdef inline void* address(array) except NULL:
    cdef Py_buffer buffer
    PyObject_GetBuffer(array, &buffer, PyBUF_SIMPLE)
    cdef void* first = buffer.buf
    PyBuffer_Release(&buffer)
    return first


cdef void* rows(array, dtype) except NULL
