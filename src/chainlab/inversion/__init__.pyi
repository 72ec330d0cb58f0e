from .api import invert as invert
from .assumptions import Assumption as Assumption
from .errors import ConvergenceError as ConvergenceError
from .errors import InfeasibleError as InfeasibleError
from .fit import Diagnosis as Diagnosis
from .fit import Fit as Fit
from .metrics import evaluate as evaluate
