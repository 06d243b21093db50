import time

import numpy as np
import tensorflow as tf

import matplotlib

matplotlib.use("agg")
import matplotlib.pyplot as plt

for epoch in range(30):
    closed = plt.figure()
    plt.close(closed)
    plt.figure(figsize=(10, 10)).canvas.draw()  # cause: figures 115
    time.sleep(0.02)
