"""Joins the pure parts to git and a store."""
