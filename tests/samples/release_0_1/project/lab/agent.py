import tensorflow as tf


class Agent:
    def __init__(self):
        self.model = tf.keras.models.load_model("model.keras")

    def act(self, state):
        return self.model.predict(state)

    def play(self, env):
        state, done = env.reset(), False
        while not done:
            values = self.model.predict(  # it's one state
                state,
                verbose=0,
            )
            state, done = env.step(values, "é", 0.5)
