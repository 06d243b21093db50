"""Brokers, task queues, schedulers and bots."""
