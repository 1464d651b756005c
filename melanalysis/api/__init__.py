"""The one way to an analysis. Notebooks, the command line and the dashboard all come through here.

Wherever a function takes ``**changes``, each keyword changes one of the ``Settings`` (``seed=1``, ``against="all"``),
and ``as_published=True`` picks the papers' own protocol.
"""

# ruff: noqa: F401  (these are the public names)

from melanalysis.api.data import check, colours, columns, measure, photograph
from melanalysis.api.models import explain, heat_map, predict, train, train_model
from melanalysis.api.papers import select, study, tree, tree_errors, trials
from melanalysis.api.studies import compare_kinds, compare_runs, evaluate, report, runs
from melanalysis.api.teaching import lesson, teach
from melanalysis.colour.colour_map import ColourMap
from melanalysis.colour.graded_map import GradedMap
from melanalysis.datasets.combining import combined
from melanalysis.datasets.dataset import Dataset
from melanalysis.datasets.in_memory import from_arrays
from melanalysis.datasets.loading import load
from melanalysis.errors import MelanalysisError
from melanalysis.evaluation.added_value import AddedValue, added_value
from melanalysis.evaluation.clinic import Clinic, in_a_clinic
from melanalysis.evaluation.comparison import compare
from melanalysis.evaluation.feature_study import FeatureStudy
from melanalysis.evaluation.held_out import Evaluation
from melanalysis.evaluation.holding import Holding, still_holds
from melanalysis.evaluation.intervals import Estimate
from melanalysis.evaluation.readers import Reader, compare_reader
from melanalysis.evaluation.risk import Risk, risk
from melanalysis.evaluation.runs import keep_run
from melanalysis.evaluation.score_table import Paired
from melanalysis.evaluation.selection import Selection
from melanalysis.evaluation.starter_maps import starter_map
from melanalysis.evaluation.subgroups import Subgroups, by_subgroup
from melanalysis.evaluation.tree_errors import TreeErrors
from melanalysis.evaluation.trials import Trials
from melanalysis.features.catalogue import catalogue
from melanalysis.features.cohort import Cohort
from melanalysis.imaging.borders import Border
from melanalysis.models.base import Scorer
from melanalysis.models.resolving import load_model
from melanalysis.models.thresholds import Rule
from melanalysis.models.trained import TrainedModel
from melanalysis.parallel import cluster
from melanalysis.reporting import descriptions, results, study_results  # they give results their words
from melanalysis.reporting.figures.heat_maps import HeatMap
from melanalysis.reporting.figures.plotting import plot
from melanalysis.settings import Settings
from melanalysis.teaching.course import Course
