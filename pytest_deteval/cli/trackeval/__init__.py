"""What `deteval mot` and `deteval robmots` share: TrackEval's flags, tables and files."""
