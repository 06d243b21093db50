import queue
import threading
import time

import numpy as np

frames = queue.Queue()


def capture(out):
    for step in range(300):
        out.put(np.ones(2**15))  # cause: container 75
        time.sleep(0.002)


camera = threading.Thread(target=capture, args=(frames,))
camera.start()
camera.join()
