"""The parts of the Analyse a photo page."""
