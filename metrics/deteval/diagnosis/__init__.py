"""Finds out whether a poor score is the model's, or comes from reading the input in the wrong way."""
