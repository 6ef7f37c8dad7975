"""Lockstep: learns which places change together and says which one a change missed."""
