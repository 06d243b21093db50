import time

import numpy as np


def record(table, name, value):
    rows = table.setdefault(name, [])
    rows.append(value)  # cause: container 75


def main():
    metrics = {}
    for step in range(300):
        record(metrics, "activations", np.ones(2**15))
        time.sleep(0.002)


main()
time.sleep(0.5)
