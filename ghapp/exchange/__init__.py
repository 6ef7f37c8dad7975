"""Memory JSON on its way into and out of a store."""
