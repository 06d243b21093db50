import tensorflow as tf

class Greedy:
    def __init__(self, net):
        self.net, self.epsilon = net, 1.0

    @tf.function
    def _choose(self, obs, epsilon):
        q = self.net(obs[None])[0]
        return tf.argmax(q + epsilon * tf.random.normal(tf.shape(q)))

    def act(self, obs):
        self.epsilon *= 0.9995
        return int(self._choose(obs, self.epsilon))  # expect: python-arg-retrace
