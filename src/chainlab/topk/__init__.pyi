from .integral import log_probability as log_probability
from .integral import probability as probability
from .scores import Scores as Scores
