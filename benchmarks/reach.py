"""How large a network each question can take: python benchmarks/reach.py [WORD...]

It widens seeded networks of three hidden ReLU layers until a question takes over a second on one thread. A
power law through the last widths then gives the units in a layer for a second. With 784 inputs the network is
fixed, and the box around a point grows.
"""

import argparse
import math
import time

import numpy as np
import polyregions as pr

INPUTS = (2, 3, 5, 8, 784)
POINT = np.random.default_rng(0).random(784)
ONE = {"threads": 1, "progress": False, "timeout": 20}


def a_class(network, box):
    centre = (np.asarray(box.lower, float) + np.asarray(box.upper, float)) / 2
    return pr.decision_region(network, box, label=int(network(centre).argmax()))


def balanced(network, box):
    """With outputs that tie at a point of the box, so that it holds a decision boundary."""
    *hidden, last = network.layers
    inside = 0.6 * np.asarray(box.lower, float) + 0.4 * np.asarray(box.upper, float)
    return pr.Network([*hidden, pr.Linear(last.weights, last.biases - network(inside))])


# name: (the question, the most inputs that it takes)
QUESTIONS = {
    "count_regions": (lambda *problem: pr.count_regions(*problem, **ONE), 784),
    "count_faces": (lambda *problem: pr.count_faces(*problem, **ONE), 8),
    "count_boundary_pieces": (lambda *problem: pr.count_boundary_pieces(*problem, **ONE), 784),
    "partition": (lambda *problem: pr.partition(*problem, **ONE), 784),
    "maximize": (lambda *problem: pr.maximize(*problem, **ONE), 784),
    "lipschitz_constant": (lambda *problem: pr.lipschitz_constant(*problem, **ONE), 784),
    "volume": (lambda *problem: a_class(*problem).volume(**ONE), 5),
    "mesh": (lambda *problem: a_class(*problem).mesh(**ONE), 3),
}


def problem_of(inputs, size):
    """`size` is the units in a layer or, with 784 inputs, the radius of the box in units of 1e-4."""
    if inputs == 784:
        network, box = pr.init.he(784, [32] * 3, outputs=3, rng=0), pr.Box.around(POINT, size * 1e-4)
    else:
        network, box = pr.init.he(inputs, [size] * 3, outputs=3, rng=0), pr.Box.cube(inputs, 1)
    return balanced(network, box), box


def measurements(question, inputs):
    size = 4
    while size < 10_000:
        problem, start = problem_of(inputs, size), time.process_time()
        try:
            question(*problem)
        except pr.TimeLimitError:
            return
        yield size, (seconds := time.process_time() - start)
        if seconds > 1:
            return
        size = math.ceil(size * (1 + 2 / (min(inputs, 12) + 1)))


def entry(question, inputs):
    sizes, seconds = np.array(list(measurements(question, inputs)), float)[-4:].T
    if inputs == 784:  # each further unit that the box cuts doubles the time, so no power law holds
        return f"{np.exp(np.interp(0, np.log(seconds), np.log(sizes))) * 1e-4:.2g}"
    slope, offset = np.polyfit(np.log(sizes), np.log(seconds), 1)
    return f"{float(f'{math.exp(-offset / slope):.2g}'):,.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the questions whose names contain one of these")
    words = parser.parse_args().words
    for name, (question, most_inputs) in QUESTIONS.items():
        if not words or any(word in name for word in words):
            entries = (entry(question, inputs) if inputs <= most_inputs else "" for inputs in INPUTS)
            print(f"| `{name}` | {' | '.join(entries)} |", flush=True)
