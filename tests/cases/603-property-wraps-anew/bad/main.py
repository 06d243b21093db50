import tensorflow as tf

class Heat:
    def __init__(self):
        self.field = tf.Variable(tf.random.uniform((256, 256)))

    def _diffuse(self):
        around = tf.roll(self.field, 1, 0) + tf.roll(self.field, -1, 0)
        self.field.assign_add(0.1 * (around - 2 * self.field))

    @property
    def advance(self):
        return tf.function(self._diffuse)  # expect: function-in-loop

def simulate(system, steps):
    for step in range(steps):
        system.advance()

simulate(Heat(), steps=20000)
