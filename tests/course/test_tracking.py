import numpy as np
import pytest
from matplotlib.path import Path

from course.support import maze, tracking


def test_an_ellipse_holds_95_percent():
    mean, covariance = np.array([3, -1]), np.array([[9, 5], [5, 4]])
    points = np.random.default_rng(0).multivariate_normal(mean, covariance, 50_000)
    inside = Path(tracking.outline(mean, covariance).T).contains_points(points)
    assert inside.mean() == pytest.approx(0.95, abs=0.005)


def test_the_robot_in_the_top_left_corner():
    model = maze.model(0.1)
    corner = model.states.index("0,0")
    moves = {model.states[j]: p for j, p in enumerate(model.transition[corner]) if p}
    assert moves == {"0,1": 0.5, "1,0": 0.5}
    assert model.emission[corner, model.symbols.index("N--W")] == pytest.approx(0.9**4)
    assert model.emission[corner, model.symbols.index("NE-W")] == pytest.approx(0.9**3 * 0.1)
