import numpy as np
import pytest

from course.support import town


@pytest.mark.parametrize("goal", town.GOALS)
def test_a_trip_follows_its_plan_and_gives_its_goal_away(goal):
    for seed in range(5):
        trip = town.trip(goal, seed=seed, steps=30)
        assert list(dict.fromkeys(trip["Segment"])) == town.PLANS[goal]
        assert trip["Position"][-1] == town.GOALS[goal]
        # Never certain: a few stray readings always suggest a change of mind.
        assert town.network().filter(trip["GPS"])["Goal"].at(goal, 30) > 0.5


def test_the_network_agrees_with_bayes_rule_by_hand():
    network = town.network(change_of_mind=0)
    past_stop_b = [None] * 9 + [{"Mode": "bus", "Position": "h3"}]
    goals = np.asarray(network.filter(past_stop_b)["Goal"])[-1]
    assert goals == pytest.approx([2 / 3, 1 / 3, 0, 0])


def test_a_lost_traveller_is_more_surprising_than_any_ordinary_one():
    route = [f"{column}1" for column in "abcde"] + [f"e{row}" for row in "23454321"] + ["d1", "c1"]
    lost = [town.read_gps(route, seed=seed) for seed in range(5)]
    usual = [town.trip(goal, seed=seed)["GPS"] for goal in town.GOALS for seed in range(3)]
    score = town.network().log_likelihood
    assert max(map(score, lost)) < min(map(score, usual))
