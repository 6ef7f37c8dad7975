"""Everything said to GitHub's API."""
