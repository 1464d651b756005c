"""The parts of the Colour map page."""
