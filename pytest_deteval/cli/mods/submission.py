"""The layout of a submission archive."""

RESULTS = "detection_results.json"
EVALUATION = "evaluation_results.json"
SOURCE = "source_code"
