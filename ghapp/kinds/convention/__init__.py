"""What all the files in a scope do, or never do, with a check that tells."""

from ghapp.kinds.registry import About

ABOUT = About()
