"""From files as people have them to a proposed data set. What is certain is applied, and the rest is asked."""
