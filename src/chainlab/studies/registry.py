"""The studies that the workflow runs, in the report's order."""

from typing import Any

from chainlab.studies.inversion.study import STUDY as INVERSION
from chainlab.studies.lamp.study import STUDY as LAMP
from chainlab.studies.topk.study import STUDY as TOPK
from chainlab.workflow.study import Study

STUDIES: list[Study[Any]] = [TOPK, LAMP, INVERSION]
