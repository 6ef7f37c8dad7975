"""The change under review, the scorer and the verdict. No I/O."""
