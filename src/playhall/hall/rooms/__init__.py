"""The rooms that a node owns: apply an input, commit it, then release what it said."""
