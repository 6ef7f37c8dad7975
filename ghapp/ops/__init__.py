"""The processes of `serve`, and the checks of `doctor`."""
