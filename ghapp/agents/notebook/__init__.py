"""An agent's own notes, as text files in three scopes."""
