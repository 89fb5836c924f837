"""Turns verdicts into text for people and files for CI."""
