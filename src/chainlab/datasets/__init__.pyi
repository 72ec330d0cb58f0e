from . import store as store
from .formats import FORMATS as FORMATS
from .graph import Graph as Graph
from .trails import RARE as RARE
from .trails import Trails as Trails
