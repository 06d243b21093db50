"""From how many passes, or distinct values, each kind of cost is worth a finding."""

TWICE = 2
GRAPH_NODES = 5
MANY = 10  # traces, models and optimizers
HOT = 50  # rules that only cost time
UNROLLED = 100
OFTEN = 200  # once per epoch, on a small sample
VERY_OFTEN = 1000  # on the very same input, or at a small cost each time
