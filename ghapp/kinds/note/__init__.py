"""Facts in prose. They are shown, and never judged."""

from ghapp.kinds.registry import About

ABOUT = About()
