from .containers import RARE as RARE
from .containers import Graph as Graph
from .containers import Trails as Trails
from .formats import FORMATS as FORMATS
from .readers.graphs import read_clicks as read_clicks
from .readers.graphs import read_graph as read_graph
from .readers.scores import read_scores as read_scores
from .readers.trails import read_trails as read_trails
