from deteval.kernels.views cimport (
    BytesOut, Double, DoublesIn, DoublesOut, IndicesIn, IndicesOut, LongsIn, LongsOut, Size,
)

cdef class Assigner:
    cdef LongsIn starts, row_starts, column_starts
    cdef IndicesIn column
    cdef DoublesIn weight
    cdef LongsOut chosen, live_entry, partner
    cdef IndicesOut live_row, live_column, place
    cdef DoublesOut best, second
    cdef BytesOut gone
    cdef Double margin
    cdef bint break_ties

    cdef Size settle(self, Size frame) noexcept nogil
    cdef int assign(self, Size frame) except -1 nogil
