"""The App's memories, as a clone reaches them with --server."""
