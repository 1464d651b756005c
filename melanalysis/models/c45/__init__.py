"""C4.5 release 8 (Quinlan 1993, 1996) for numeric features, behaving as Weka's J48 does."""

from melanalysis.models.c45.growing import TrainingTable
from melanalysis.models.c45.tree import Node

__all__ = ["Node", "TrainingTable"]
