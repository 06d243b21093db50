"""The loop is here, and the costly lines are in agent.py."""

import numpy as np
from agent import Agent

agent = Agent()
for step in range(10_000):
    state = np.random.rand(1, 4)
    action = agent.act(state)
    agent.memory.append((state[0], np.eye(2)[action]))
    if step >= 32:
        agent.replay()
