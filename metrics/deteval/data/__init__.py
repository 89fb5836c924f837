"""Validated columns. Inside there is one box format, `xywh`, and one float type, float64."""
