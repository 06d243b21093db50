import time

import numpy as np


images, chosen = [np.ones(2**12) for _ in range(50)], []
table = np.ones((300, 2**14))
for step in range(300):
    chosen.append((images[step % 50], table[step]))
    time.sleep(0.002)
