# The C types that kernels share. An `...Out` view can be written to.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

ctypedef Py_ssize_t Size
ctypedef double Double
ctypedef int32_t Index
ctypedef int64_t Long
ctypedef uint8_t Byte
ctypedef uint64_t Word

ctypedef const double[::1] DoublesIn
ctypedef const double[:, ::1] DoubleRowsIn
ctypedef const int32_t[::1] IndicesIn
ctypedef const int32_t[:, ::1] IndexRowsIn
ctypedef const int64_t[::1] LongsIn
ctypedef const uint8_t[::1] BytesIn
ctypedef const uint64_t[::1] WordsIn

ctypedef double[::1] DoublesOut
ctypedef double[:, ::1] DoubleRowsOut
ctypedef double[:, :, ::1] DoubleBlocksOut
ctypedef int32_t[::1] IndicesOut
ctypedef int64_t[::1] LongsOut
ctypedef uint8_t[::1] BytesOut
ctypedef uint64_t[::1] WordsOut
