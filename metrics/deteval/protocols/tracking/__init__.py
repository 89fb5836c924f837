"""The metrics that every tracking benchmark shares, equal to TrackEval's.

A benchmark builds a `Timeline` and preprocesses it. Each family of metrics then counts, per sequence, totals that
add up over sequences, and turns totals into figures.
"""
