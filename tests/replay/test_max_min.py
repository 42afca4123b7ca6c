import math
import random
from fractions import Fraction

import pytest

from tracewind.replay._engine import MaxMinSolver


def progressive_filling(capacities, flows):
    """The textbook's max-min rates, in exact arithmetic. A ceiling is a link that its flow has to itself."""
    spare = {link: Fraction(capacity) for link, capacity in enumerate(capacities)}
    spare |= {("own", flow): Fraction(ceiling) for flow, (_, ceiling) in flows.items()}
    open_flows = {flow: [*links, ("own", flow)] for flow, (links, _) in flows.items()}
    rates = {}
    while open_flows:
        users = {link: [flow for flow, links in open_flows.items() if link in links] for link in spare}
        tightest = min(
            (link for link in spare if users[link]), key=lambda link: spare[link] / len(users[link])
        )
        share = spare[tightest] / len(users[tightest])
        for flow in users[tightest]:
            rates[flow] = float(share)
            for link in open_flows.pop(flow):
                spare[link] -= share
    return rates


@pytest.mark.parametrize("seed", range(30))
def test_rates_stay_max_min_fair_as_flows_come_and_go(seed):
    chance = random.Random(seed)
    # Few distinct capacities make many ties, which are the hard case.
    speeds = [10**9] if seed % 3 == 0 else [chance.randrange(1, 10**12) for _ in range(3)]
    capacities = [chance.choice(speeds) for _ in range(chance.randint(2, 14))]
    solver = MaxMinSolver()
    for capacity in capacities:
        solver.add_link(capacity)
    flows, reported_rates = {}, {}

    for _ in range(40):
        for flow in chance.sample(range(30), chance.randint(1, 5)):
            if flows.pop(flow, None):
                solver.remove_flow(flow)
                del reported_rates[flow]
            else:
                links = chance.sample(range(len(capacities)), chance.randint(0, min(5, len(capacities))))
                flows[flow] = links, chance.choice([10**13, chance.randrange(1, max(speeds))])
                solver.add_flow(flow, *flows[flow])
        reported_rates |= {flow: solver.rate(flow) for flow in solver.solve()}

        expected = progressive_filling(capacities, flows)
        assert reported_rates.keys() == expected.keys()
        assert all(math.isclose(reported_rates[flow], expected[flow], rel_tol=1e-9) for flow in flows)
