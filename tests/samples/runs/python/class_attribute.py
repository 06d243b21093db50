import time

import numpy as np


class Node:
    everyone = []

    def __init__(self):
        self.board = np.ones(2**15)
        Node.everyone.append(self)  # cause: container 75


for step in range(300):
    Node()
    time.sleep(0.002)
