"""Tune CaDiCaL with Optuna on some seeds, and see on others whether that has helped.

pip install optuna && python scripts/experiments/tune_with_optuna.py [TRIALS]

The score is in conflicts, so the outcome is the same on every machine.
"""

import argparse

import tilesat

TRAINING = [tilesat.generate("spaced", 30, seed) for seed in range(12)]
HELD_OUT = [tilesat.generate("spaced", 30, seed) for seed in range(1000, 1030)]
LIMITS = {"conflicts": 20_000, "timeout": 60, "output": "results/tuning.jsonl"}


def strategy(settings):
    return "sat:" + ",".join(f"{key}={value}" for key, value in settings.items())


def par2(trial):
    """Return the score of the settings that a trial suggests."""
    trial.suggest_categorical("formulation", ["cover", "edges", "height"])
    trial.suggest_categorical("encoding", ["pairwise", "seqcounter", "ladder"])
    trial.suggest_int("phase", 0, 1)
    trial.suggest_int("restartint", 1, 1000, log=True)
    runs = tilesat.bench(TRAINING, strategy(trial.params), **LIMITS)
    return tilesat.report(runs, metric="conflicts").ranking[0].par2


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trials", nargs="?", type=int, default=25, help="how many settings to try")
    trials = parser.parse_args().trials

    import optuna

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(par2, n_trials=trials)
    tuned = strategy(study.best_params)
    runs = tilesat.bench(HELD_OUT, ["sat", "sat:formulation=height", tuned], **LIMITS)
    print(tuned)
    print(tilesat.report(runs, metric="conflicts", labels={tuned: "tuned"}))


if __name__ == "__main__":
    main()
