import math
import random
from fractions import Fraction

import pytest

from tracewind.replay._engine import MaxMinSolver


def progressive_filling(capacities, flows):
    """The textbook's max-min rates, in exact arithmetic. A ceiling is a link that its flow has to itself."""
    spare = {link: Fraction(capacity) for link, capacity in enumerate(capacities)}
    spare |= {("own", flow): Fraction(ceiling) for flow, (_, ceiling) in flows.items()}
    open_flows = {
        flow: {link: Fraction(load) for link, load in [*loads, (("own", flow), 1)]}
        for flow, (loads, _) in flows.items()
    }
    rates = {}
    while open_flows:
        users = {link: [flow for flow, links in open_flows.items() if link in links] for link in spare}
        shares = {
            link: spare[link] / sum(open_flows[flow][link] for flow in users[link])
            for link in spare
            if users[link]
        }
        tightest = min(shares, key=shares.get)
        share = shares[tightest]
        for flow in users[tightest]:
            rates[flow] = float(share)
            for link, load in open_flows.pop(flow).items():
                spare[link] -= share * load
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
                loads = [(link, chance.choice([0.05, 1, 1.05, 300]) if seed % 2 else 1) for link in links]
                flows[flow] = loads, chance.choice([10**13, chance.randrange(1, max(speeds))])
                solver.add_flow(flow, *flows[flow])
        reported_rates |= {flow: solver.rate(flow) for flow in solver.solve()}

        expected = progressive_filling(capacities, flows)
        assert reported_rates.keys() == expected.keys()
        assert all(math.isclose(reported_rates[flow], expected[flow], rel_tol=1e-9) for flow in flows)
