"""Two results side by side: how far they differ, whether that is noise, and where."""
