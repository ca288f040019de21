"""Plain, frozen data: boards, pieces, instances, tilings, questions and results."""

from tilesat.model.arrays import Array
from tilesat.model.bars import two_bars
from tilesat.model.board import HOLE, OPTIONAL, REQUIRED, Board, Cell
from tilesat.model.crosscheck import Crosscheck
from tilesat.model.estimates import Backbone, Estimated, Marginals, NearlyUniform
from tilesat.model.fit import misplaced
from tilesat.model.instance import Instance
from tilesat.model.piece import Piece, Shape
from tilesat.model.questions import (
    Count,
    CountByLength,
    CountRoutes,
    Counts,
    Distinct,
    Enumerate,
    Estimate,
    FindBackbone,
    FindMarginals,
    FindRoute,
    Goal,
    Optimize,
    Prove,
    Question,
    Sample,
    Solve,
)
from tilesat.model.results import (
    Counted,
    Optimal,
    Result,
    Step,
    Tileable,
    Unknown,
    Untileable,
    Verdict,
    digits,
)
from tilesat.model.route import Route, Routed, RouteSpec, Unroutable
from tilesat.model.rule import RULES, RuleBase
from tilesat.model.series import Recurrence, Series
from tilesat.model.tiling import Tile, Tiling
