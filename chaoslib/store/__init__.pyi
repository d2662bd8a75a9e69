from .long_runs import checkpoint as checkpoint
from .long_runs import long_run as long_run
from .long_runs import published as published
from .tables import StoredResult as StoredResult
from .tables import keep as keep
from .tables import read_result as read_result
from .tables import write_result as write_result
