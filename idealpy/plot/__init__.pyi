from .elections import effects as effects
from .elections import observed_expected as observed_expected
from .elections import residuals as residuals
from .elections import shares_by as shares_by
from .elections import ternary as ternary
from .elections import weights as weights
from .persons import ideal_points as ideal_points
