import tensorflow as tf

class Evaluator:
    def __init__(self, strategy, model):
        self.strategy, self.model = strategy, model
        with strategy.scope():
            self.meters = {"mae": tf.keras.metrics.MeanAbsoluteError(), "mse": tf.keras.metrics.MeanSquaredError()}

    def _replica(self, x, y):
        out = self.model(x, training=False)
        for meter in self.meters.values():
            meter.update_state(y, out)

    @tf.function
    def _step(self, batch):
        self.strategy.run(self._replica, args=batch)

    def watch(self, train, valid, epochs=80):
        for epoch in range(epochs):
            self.model.fit(train, initial_epoch=epoch, epochs=epoch + 1)
            for batch in valid:
                self._step(batch)
            print(self.meters["mae"].result(), self.meters["mse"].result())
            tf.nest.map_structure(lambda m: m.reset_state(), self.meters)
