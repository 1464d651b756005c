import pytest

from melanalysis.teaching.course import Course
from melanalysis.teaching.findings import find


@pytest.fixture(scope="package")
def course(practice_cohort):
    return Course(find(practice_cohort))
