"""Running ahead in the compiled loop."""

from functools import partial

import pandas as pd
from builders import study_of

import terminal_sim as ts


def test_a_fast_forward_leads_to_the_same_agents_and_the_same_future(tmp_path):
    study = study_of(tmp_path)
    stepped, forwarded = models = [ts.TerminalModel(study, rng=2) for _ in range(2)]
    for model in models:
        model.schedule_event(partial(model.close, "North"), at=210.5)
        model.run_until(200)
    stepped.run_until(240.25)
    forwarded.fast_forward(240.25)

    def agents(model):
        return {agent.number: (agent.area, agent.status) for agent in model.agents}

    assert agents(forwarded) == agents(stepped) != {}
    assert len(forwarded.datacollector.get_model_vars_dataframe()) == 201
    for agent in forwarded.agents:
        assert agent.last_choice in (None, stepped.passenger(agent.number).last_choice)
    for model in models:
        model.run_model()
    pd.testing.assert_frame_equal(forwarded.visits(), stepped.visits())
