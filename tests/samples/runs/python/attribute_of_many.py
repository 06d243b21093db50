import time

import numpy as np


class Agent:
    def __init__(self):
        self.memory = []

    def remember(self, state):
        self.memory.append((state, 1, 0.5))  # cause: container 75


class Log:
    def __init__(self):
        self.memory = []

    def note(self, step):
        self.memory.append(step)


agents, log = [Agent() for _ in range(3)], Log()
for step in range(200):
    for agent in agents:
        agent.remember(np.ones(2**14))
    log.note(step)
    time.sleep(0.003)
