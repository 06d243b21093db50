import keras

class Residual(keras.layers.Layer):
    def __init__(self, width, **kwargs):
        super().__init__(**kwargs)
        self.width = width

    def _projection(self, create=False):
        if create:
            self._skip = keras.layers.Dense(self.width, use_bias=False)
        return self._skip

    def build(self, shape):
        self.body = keras.layers.Dense(self.width)
        self._projection(create=True)

    def call(self, x):
        merged = keras.layers.Add()([self.body(x), self._projection()(x)])
        return keras.layers.Activation("gelu")(merged)
