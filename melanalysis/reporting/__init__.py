"""Everything that is made from a result for people to read."""
