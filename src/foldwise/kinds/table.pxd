cimport cython

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil


@cython.final
cdef class Table:
    cdef long size, width
    cdef unsigned int[:, ::1] slots
    cdef signed char[:, ::1] rows

    cdef _insert(self, const unsigned int[::1] keys)
    cdef long _slot(self, long key) noexcept nogil

    @cython.locals(number=long)
    cdef long first(self, long key) noexcept nogil

    @cython.locals(column=long, row=long, value=float)
    cpdef list total(self, const unsigned int[::1] keys, const float[::1] values)
