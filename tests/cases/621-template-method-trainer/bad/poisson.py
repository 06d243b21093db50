import tensorflow as tf
from base import Solver

class Ritz(Solver):
    def __init__(self):
        self.u = tf.keras.Sequential([tf.keras.layers.Dense(40, "tanh"), tf.keras.layers.Dense(1)])
        self.adam = tf.keras.optimizers.Adam()

    def iterate(self):
        x = tf.random.uniform((256, 1))
        with tf.GradientTape() as tape:  # expect: eager-train-step
            loss = tf.reduce_mean((self.u(x) - tf.sin(6 * x)) ** 2)
        self.adam.apply_gradients(zip(tape.gradient(loss, self.u.weights), self.u.weights))

if __name__ == "__main__":
    Ritz().solve()
