from .benchmarking import bench as bench
from .judging import Disagreement as Disagreement
from .log import read_runs as read_runs
from .records import Record as Record
from .reports import Report as Report
from .reports import report as report
from .scores import Score as Score
