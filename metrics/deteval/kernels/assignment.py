"""One-to-one pairing with the greatest total weight.

Nearly all pairs have no real rival and are settled here. SciPy solves what is left.
"""

import cython
import numpy as np
from cython.cimports.deteval.kernels.views import Double, DoubleRowsOut, Index, IndicesOut, LongsIn, LongsOut, Size

from deteval.data.arrays import Floats, Integers
from deteval.kernels.crowding import check_matrices
from deteval.kernels.pairs import Pairs

# A lead of less than this share of the greatest weight could be lost in a solver's rounding.
TIE_SHARE = cython.declare(Double, 1e-11)
# A chain of rivals gives way one link a round; a long one is quicker in the solver.
MOST_ROUNDS = cython.declare(Size, 12)


def assign_by_frame(
    pairs: Pairs, weights: Floats, row_starts: Integers, column_starts: Integers, *, break_ties: bool
) -> Integers:
    """The entry of `pairs` chosen for each row, or -1. Pairs of weight 0 are never chosen.

    Frame f has the rows from row_starts[f] and the columns from column_starts[f]. With `break_ties`, the choice among
    equally good pairings is the one that SciPy makes on the frame's whole matrix, which is TrackEval's.
    """
    check_matrices(row_starts, column_starts)
    chosen = np.full(len(pairs.starts) - 1, -1, np.int64)
    assigner: Assigner = Assigner(pairs, weights, row_starts, column_starts, chosen, break_ties)
    frames: Size = len(row_starts) - 1
    frame: Size
    with cython.nogil:
        for frame in range(frames):
            assigner.assign(frame)
    return chosen


def assign_sparse(pairs: Pairs, weights: Floats, columns: int) -> Integers:
    """The same for one problem whose matrix may be far too large to write out, such as tracks against tracks."""
    rows = len(pairs.starts) - 1
    chosen = np.full(rows, -1, np.int64)
    assigner: Assigner = Assigner(
        pairs, weights, np.array([0, rows], np.int64), np.array([0, columns], np.int64), chosen, False
    )
    left: Size = assigner.settle(0)
    if left:
        from scipy.sparse import csr_matrix
        from scipy.sparse.csgraph import min_weight_full_bipartite_matching

        entry = np.asarray(assigner.live_entry[:left])
        open_rows, row = np.unique(assigner.live_row[:left], return_inverse=True)
        open_columns, column = np.unique(assigner.live_column[:left], return_inverse=True)
        # The solver pairs every row and cannot hold a weight of 0: each gets a spare column, and all weights 1 more.
        spare = np.arange(len(open_rows))
        graph = csr_matrix(
            (np.r_[weights[entry], 0 * spare] + 1, (np.r_[row, spare], np.r_[column, len(open_columns) + spare]))
        )
        won = min_weight_full_bipartite_matching(graph, maximize=True)[1][row] == column
        chosen[open_rows[row[won]]] = entry[won]
    return chosen


@cython.cclass
class Assigner:
    """Pairs one frame at a time into `chosen`. The weights of a frame may be written just before its turn."""

    def __init__(
        self,
        pairs: Pairs,
        weights: Floats,
        row_starts: Integers,
        column_starts: Integers,
        chosen: Integers,
        break_ties: bool,
    ) -> None:
        self.starts, self.column, self.weight = pairs.starts, pairs.column, weights
        self.row_starts, self.column_starts, self.chosen, self.break_ties = (
            row_starts,
            column_starts,
            chosen,
            break_ties,
        )
        entries = np.diff(pairs.starts[row_starts]).max(initial=0)
        self.live_entry = np.empty(entries, np.int64)
        # Rows and columns of the frame share one numbering as nodes, rows first.
        self.live_row, self.live_column = np.empty(entries, np.int32), np.empty(entries, np.int32)
        nodes = np.diff(row_starts + column_starts).max(initial=0)
        self.best, self.second, self.gone = np.empty(nodes), np.empty(nodes), np.empty(nodes, np.uint8)
        self.place, self.partner = np.empty(nodes, np.int32), np.empty(nodes, np.int64)

    def settle(self, frame: Size) -> Size:
        """Chooses the pairs that outweigh their two best rivals together. Returns how many pairs stay undecided."""
        first_row: Size = self.row_starts[frame]
        rows: Size = self.row_starts[frame + 1] - first_row
        nodes: Size = rows + self.column_starts[frame + 1] - self.column_starts[frame]
        live: Size = 0
        before: Size
        row: Size
        column: Size
        entry: Size
        edge: Size
        _round: Size
        weight: Double
        rivals: Double
        heaviest: Double = 1
        for row in range(rows):
            for entry in range(self.starts[first_row + row], self.starts[first_row + row + 1]):
                self.live_entry[live], self.live_row[live] = entry, cython.cast(Index, row)
                self.live_column[live] = cython.cast(Index, rows + self.column[entry] - self.column_starts[frame])
                live += self.weight[entry] > 0
                heaviest = max(heaviest, self.weight[entry])
        self.margin = heaviest * TIE_SHARE

        for _round in range(MOST_ROUNDS):
            for row in range(nodes):
                self.best[row], self.second[row], self.gone[row] = 0, 0, False
            for edge in range(live):
                row, column, weight = self.live_row[edge], self.live_column[edge], self.weight[self.live_entry[edge]]
                self.second[row] = max(self.second[row], min(self.best[row], weight))
                self.second[column] = max(self.second[column], min(self.best[column], weight))
                self.best[row], self.best[column] = max(self.best[row], weight), max(self.best[column], weight)
            for edge in range(live):
                row, column, weight = self.live_row[edge], self.live_column[edge], self.weight[self.live_entry[edge]]
                rivals = self.second[row] + self.second[column]
                if rivals == 0 or weight > rivals + self.margin:
                    self.chosen[first_row + row] = self.live_entry[edge]
                    self.gone[row], self.gone[column] = True, True
            before, live = live, 0
            for edge in range(before):
                row, column = self.live_row[edge], self.live_column[edge]
                self.live_entry[live], self.live_row[live] = self.live_entry[edge], self.live_row[edge]
                self.live_column[live] = self.live_column[edge]
                live += (self.gone[row] | self.gone[column]) == 0
            if live == 0 or live == before:
                break
        return live

    def assign(self, frame: Size) -> int:
        left: Size = self.settle(frame)
        if left:
            with cython.gil:
                if not _solve_undecided(self, frame, left):
                    _solve_whole(self, frame)
        return 0


def _solve_undecided(assigner: Assigner, frame: Size, left: Size) -> bool:
    """False, with nothing chosen, if there is a tie to break."""
    rows: Size = 0
    columns: Size = 0
    place: IndicesOut = assigner.place
    partner: LongsOut = assigner.partner
    edge: Size
    for edge in range(left):
        place[assigner.live_row[edge]], place[assigner.live_column[edge]] = -1, -1
    for edge in range(left):
        if place[assigner.live_row[edge]] < 0:
            place[assigner.live_row[edge]] = cython.cast(Index, rows)
            rows += 1
        if place[assigner.live_column[edge]] < 0:
            place[assigner.live_column[edge]] = cython.cast(Index, columns)
            columns += 1
    matrix = np.zeros((rows, columns))
    cell: DoubleRowsOut = matrix
    for edge in range(left):
        cell[place[assigner.live_row[edge]], place[assigner.live_column[edge]]] = assigner.weight[
            assigner.live_entry[edge]
        ]
    _find_partners(matrix, partner)

    row: Size
    column: Size
    if assigner.break_ties:
        # The pairing is the only best one if it still wins with a handicap on each of its pairs.
        counted = [(row, partner[row]) for row in range(rows) if partner[row] >= 0 and cell[row, partner[row]] > 0]
        for row, column in counted:
            cell[row, column] -= assigner.margin
        _find_partners(matrix, partner)
        for row, column in counted:
            if partner[row] != column:
                return False
    for edge in range(left):
        if partner[place[assigner.live_row[edge]]] == place[assigner.live_column[edge]]:
            assigner.chosen[assigner.row_starts[frame] + assigner.live_row[edge]] = assigner.live_entry[edge]
    return True


def _solve_whole(assigner: Assigner, frame: Size) -> None:
    first_row: Size = assigner.row_starts[frame]
    first_column: Size = assigner.column_starts[frame]
    matrix = np.zeros((assigner.row_starts[frame + 1] - first_row, assigner.column_starts[frame + 1] - first_column))
    cell: DoubleRowsOut = matrix
    row: Size
    entry: Size
    for row in range(cell.shape[0]):
        for entry in range(assigner.starts[first_row + row], assigner.starts[first_row + row + 1]):
            cell[row, assigner.column[entry] - first_column] = assigner.weight[entry]
    partner: LongsOut = assigner.partner
    _find_partners(matrix, partner)
    for row in range(cell.shape[0]):
        assigner.chosen[first_row + row] = -1
        for entry in range(assigner.starts[first_row + row], assigner.starts[first_row + row + 1]):
            if assigner.column[entry] - first_column == partner[row] and assigner.weight[entry] > 0:
                assigner.chosen[first_row + row] = entry


@cython.cfunc
def _find_partners(matrix: Floats, partner: LongsOut) -> cython.void:
    """Writes the column of each row, or -1."""
    from scipy.optimize import linear_sum_assignment

    rows: LongsIn
    columns: LongsIn
    rows, columns = linear_sum_assignment(matrix, maximize=True)
    pair: Size
    partner[: len(matrix)] = -1
    for pair in range(rows.shape[0]):
        partner[rows[pair]] = columns[pair]
