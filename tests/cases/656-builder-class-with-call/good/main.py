from tensorflow import keras

class ConvBlock:
    def __init__(self, filters):
        self.filters = filters

    def call(self, x):
        x = keras.layers.Conv2D(self.filters, 3, padding="same")(x)
        return keras.layers.BatchNormalization()(x)

    __call__ = call

x = inputs = keras.Input((64, 64, 3))
for depth in range(120):
    x = ConvBlock(16)(x)
model = keras.Model(inputs, x)
