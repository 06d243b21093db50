import tensorflow as tf

class Gate(tf.keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.temperature = 5.0

    def call(self, x):
        return tf.nn.softmax(x / self.temperature)  # expect: stale-capture

class Cool(tf.keras.callbacks.Callback):
    def __init__(self, gate):
        super().__init__()
        self.gate = gate

    def on_epoch_end(self, epoch, logs=None):
        self.gate.temperature *= 0.9

gate = Gate()
model = tf.keras.Sequential([tf.keras.layers.Dense(16), gate, tf.keras.layers.Dense(1)])
model.compile("adam", "mse")
model.fit(tf.data.Dataset.load("rows").batch(32), epochs=40, callbacks=[Cool(gate)])
