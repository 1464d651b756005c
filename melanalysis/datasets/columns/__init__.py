"""From a table's cells to typed variables. ``Cells`` stays with the data set, and analyses get only ``Variables``."""
