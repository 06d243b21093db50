import numpy as np
from online import OnlineRegressor

table = np.load("meter.npy", mmap_mode="r")
learner = OnlineRegressor(12)
for start in range(0, len(table), 32):
    chunk = table[start:start + 32]
    learner.partial_fit(chunk[:, :12], chunk[:, 12])
