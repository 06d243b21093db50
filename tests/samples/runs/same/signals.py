"""A timeout interrupts the program wherever it is, which may be inside the probe."""
import os, signal, time
from common import tf

os.setpgrp()
tf.compat.v1.disable_eager_execution()


def time_is_up(number, frame):
    raise TimeoutError


signal.signal(signal.SIGALRM, time_is_up)
lost = 0
for attempt in range(100):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001 + attempt / 50_000)
        while signal.getitimer(signal.ITIMER_REAL)[0]:
            tf.no_op()
        time.sleep(0.2)
        lost += 1
    except TimeoutError:
        pass
print("most timeouts arrive:", lost < 3)  # Python itself drops one that falls in a finalizer
