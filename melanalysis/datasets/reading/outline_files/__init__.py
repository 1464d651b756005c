"""Outlines from LabelMe, COCO, CVAT, QuPath and YOLO, as masks that pair with their photographs by name."""

from melanalysis.datasets.reading.outline_files.masks import find_outline_files, read_outlines

__all__ = ["find_outline_files", "read_outlines"]
