"""Which of CP-SAT's parameters leave its answers exact.

Some parameters make an enumeration drop or repeat solutions and still end as optimal, such as
``fill_tightened_domains_in_response`` and ``use_probing_search``. So a count takes only those that
by their meaning steer the search or limit it, and that the tests hold to known counts.
"""

#: These would let CP-SAT call an unfinished or inexact answer optimal, whatever the question.
SET_BY_TILESAT = (
    "absolute_gap_limit",
    "relative_gap_limit",
    "enumerate_all_solutions",
    "keep_all_feasible_solutions_in_presolve",
    "stop_after_first_solution",
)

_BRANCHING = (
    "initial_polarity",
    "permute_presolve_constraint_order",
    "permute_variable_randomly",
    "polarity_rephase_increment",
    "preferred_variable_order",
    "random_branches_ratio",
    "random_polarity_ratio",
    "random_seed",
    "randomize_search",
    "search_branching",
    "use_erwa_heuristic",
    "use_phase_saving",
    "variable_activity_decay",
)
_LEARNING = (
    "also_bump_variables_in_conflict_reasons",
    "binary_minimization_algorithm",
    "clause_activity_decay",
    "clause_cleanup_lbd_bound",
    "clause_cleanup_ordering",
    "clause_cleanup_period",
    "clause_cleanup_ratio",
    "clause_cleanup_target",
    "minimization_algorithm",
    "subsumption_during_conflict_analysis",
)
_RESTARTS = (
    "default_restart_algorithms",
    "restart_algorithms",
    "restart_period",
    "use_blocking_restart",
)
_RELAXATION = (
    "add_clique_cuts",
    "add_lp_constraints_lazily",
    "add_zero_half_cuts",
    "cut_level",
    "linearization_level",
    "max_num_cuts",
)
#: In an enumeration, presolve keeps every solution and breaks no symmetry.
_PRESOLVE = (
    "cp_model_presolve",
    "cp_model_probing_level",
    "max_presolve_iterations",
    "symmetry_level",
)
#: A search that a limit ends is not called complete. `CpSat.why_not` checks the number of workers.
_LIMITS = (
    "max_deterministic_time",
    "max_memory_in_mb",
    "max_number_of_conflicts",
    "max_time_in_seconds",
    "num_search_workers",
    "num_workers",
)
_LOGGING = ("log_prefix", "log_search_progress", "log_to_stdout")

SOUND_FOR_COUNTS = frozenset(
    (*_BRANCHING, *_LEARNING, *_RESTARTS, *_RELAXATION, *_PRESOLVE, *_LIMITS, *_LOGGING)
)
