"""A Passenger subclass in the Mesa model: what if people went wherever the longest queue is?"""

import terminal_sim as ts


class Sheep(ts.Passenger):
    """Follows the crowd at security, unless the flight is near. Otherwise chooses as anyone would."""

    def choose(self, options: list[ts.Option]) -> ts.Option:
        preferred = super().choose(options)
        if preferred.kind != "security" or self.free_time_min < 60:
            return preferred
        return max(
            (option for option in options if option.kind == "security"), key=lambda option: option.wait_s
        )


for passenger_class in (ts.Passenger, Sheep):
    model = ts.TerminalModel("shuangliu", passenger_class=passenger_class, rng=1)
    model.run_for(5 * 60)  # one step is one minute
    queueing = model.agents.select(lambda agent: agent.status == "queueing" and agent.stage == "security")
    print(f"{passenger_class.__name__}: {len(queueing)} queue for security at {model.now:%H:%M}")

    model.run_model()
    totals = model.totals()
    print(f"  mean wait {totals['security_wait_min']:.1f} min, {totals['missed']:.0f} miss their flight")
