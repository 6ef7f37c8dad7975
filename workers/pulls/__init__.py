"""Reviews, comments and commands on pull requests."""
