"""One evaluation in parts: batch by batch, on several machines, or on an executor."""
