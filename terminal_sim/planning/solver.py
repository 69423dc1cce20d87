"""An integer program for HiGHS, in which every variable and constraint has a name."""

from collections.abc import Iterable
from typing import Any

import highspy
import numpy as np

type Variables = Any
"""An array of a model's variables."""

type Expression = Any
"""A weighted sum of variables, or a comparison of two such sums."""

SHORT_SEARCH = {
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_allow_restart": False,
    "mip_allow_cut_separation_at_nodes": False,
    "mip_pscost_minreliable": 0,
    "mip_pool_soft_limit": 10,
    "mip_lp_age_limit": 2,
}
"""Options that turn off what only pays in a search of very many nodes, and what no limit on nodes stops."""


class Model:
    """Minimises the cost of its variables, none of which is negative."""

    def __init__(self, **options: float | bool) -> None:
        self._highs = highspy.Highs()
        for name, value in {"output_flag": False, **options}.items():
            self._highs.setOptionValue(name, value)

    def variables(
        self, name: str, most: np.ndarray, cost: float = 0, *, whole: bool | np.ndarray = False
    ) -> Variables:
        """Adds a variable for each cell of `most`, which is its upper bound. All or some may be `whole`."""
        integer, continuous = highspy.HighsVarType.kInteger, highspy.HighsVarType.kContinuous
        return self._highs.addVariables(
            *most.shape,
            ub=most.ravel().tolist(),
            obj=cost,
            type=[integer if own else continuous for own in np.broadcast_to(whole, most.shape).ravel()],
            name_prefix=f"{name}_{self._highs.getNumCol()}_",
            out_array=True,
        )

    def variable(self, name: str, cost: float) -> Expression:
        return self._highs.addVariable(obj=cost, name=f"{name}_{self._highs.getNumCol()}")

    def require(self, name: str, constraint: Expression) -> None:
        self._highs.addConstr(constraint, name=f"{name}_{self._highs.getNumRow()}")

    def start_from(self, variables: Variables, values: np.ndarray) -> None:
        """Gives the next search a solution to beat. The solver works out the variables that are left out."""
        columns = np.array([variable.index for variable in variables], np.int32)
        self._highs.setSolution(len(columns), columns, values.astype(float))

    def solve(self, gap: float, most_nodes: int, enough: float = -np.inf) -> None:
        """Searches until the cost is within `gap` of the bound or is low `enough`, or for so many nodes.

        A limit on time would make the answer depend on the machine.
        """
        highs = self._highs
        highs.setOptionValue("mip_rel_gap", gap)
        highs.setOptionValue("mip_max_nodes", most_nodes)
        highs.setOptionValue("objective_target", enough)
        highs.solve()
        if highs.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
            raise RuntimeError(
                f"the solver found nothing: {highs.modelStatusToString(highs.getModelStatus())}"
            )

    @property
    def cost(self) -> float:
        return self._highs.getInfo().objective_function_value

    @property
    def bound(self) -> float:
        """The solver has proved that no solution costs less than this."""
        return self._highs.getInfo().mip_dual_bound

    def whole_values(self, variables: Variables) -> np.ndarray:
        return np.round(self._highs.vals(variables)).astype(int)


def total(variables: Iterable[Expression]) -> Expression:
    return highspy.Highs.qsum(variables)


def weighted_sum(weights: np.ndarray, variables: Variables) -> Expression:
    terms = zip(weights.ravel().tolist(), variables.ravel().tolist(), strict=True)
    return total(weight * variable for weight, variable in terms if weight)
