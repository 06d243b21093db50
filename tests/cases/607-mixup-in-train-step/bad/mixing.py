import numpy as np

def mixup(x, y, alpha=0.2):
    share = np.random.beta(alpha, alpha)  # expect: frozen-random
    return share * x + (1 - share) * x[::-1], share * y + (1 - share) * y[::-1]
