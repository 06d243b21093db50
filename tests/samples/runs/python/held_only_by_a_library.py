import sched
import time

import numpy as np


class Recorder:
    def __init__(self):
        self.kept = []

    def __call__(self):
        self.kept.append(np.ones(2**15))  # cause: container 100


def plan(events, action):
    for step in range(400):
        events.enter(step * 0.004, 0, action)
    return events


plan(sched.scheduler(), Recorder()).run()
