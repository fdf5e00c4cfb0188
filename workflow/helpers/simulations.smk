# The steps of `extended` that fit simulated trials: recovery, confusion and the design aid.

import math

SIMULATION_BATCH = "results/{study}/.batches/simulations/{batch}.json"
# In steps. A process takes some seconds to make its tables, so it should serve many.
SIMULATION_BATCH_SIZE = 16
SIMULATED_TABLES = ("recovery_fits", "confusion")


def simulation_step(wildcards, task, model, n_trials):
    """Recovery and confusion with one true model, or the design aid for one number of trials."""
    pieces = f"results/{wildcards.study}/extended/pieces/task-{task}"
    options = extended_settings(wildcards, "thorough", "seed")
    if model:
        name, models = "simulated_refits", family(wildcards, task)
        options |= {"model": model, **extended_settings(wildcards, "recoveries", "confusions")}
        outputs = {each: f"{pieces}/model-{model}/{each}.json" for each in SIMULATED_TABLES}
    else:
        name, models = "power", planned_pair(wildcards, task)
        simulated = STUDIES[wildcards.study].extended.plan.simulations
        plan = {"n_trials": n_trials, "simulations": simulated}
        options = options_without_effects(wildcards) | options | plan
        outputs = {"power": f"{pieces}/trials-{n_trials}/power.json"}
    return Step(
        function=f"{EXTENDED_STEPS}:{name}",
        trials=TRIALS.format(study=wildcards.study),
        fits=task_fits(wildcards, task, models),
        options=options,
        outputs=outputs,
        plugins=plugins_of(wildcards.study, *models),
    )


def simulations(wildcards):
    """The arguments of each `simulation_step`."""
    sizes = dict.fromkeys(STUDIES[wildcards.study].extended.plan.n_trials)
    steps = []
    for task in family_tasks(wildcards):
        steps += [(task, model, None) for model in family(wildcards, task)]
        steps += [(task, None, n_trials) for n_trials in sizes]
    return steps


def simulation_receipts(wildcards):
    count = math.ceil(len(simulations(wildcards)) / SIMULATION_BATCH_SIZE)
    return expand(SIMULATION_BATCH, study=wildcards.study, batch=range(1, count + 1))


def simulation_chains(wildcards):
    """They are dealt out in turn, because one task takes much longer than the other."""
    dealt = simulations(wildcards)[int(wildcards.batch) - 1 :: len(simulation_receipts(wildcards))]
    # The design aid takes longest, and so starts first.
    dealt.sort(key=lambda simulation: simulation[1] is not None)
    return [[simulation_step(wildcards, *each)] for each in dealt]


def planned_pair(wildcards, task):
    models = family(wildcards, task)
    rival = STUDIES[wildcards.study].extended.plan.rival
    (rival,) = distinct_models([rival or models[1]], task)
    return [models[0], rival if rival in models[1:] else models[1]]
