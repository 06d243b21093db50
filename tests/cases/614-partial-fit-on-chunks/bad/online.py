from tensorflow import keras

class OnlineRegressor:
    def __init__(self, width):
        self.net_ = keras.Sequential([keras.Input((width,)), keras.layers.Dense(1)])
        self.net_.compile("sgd", "mse")

    def partial_fit(self, X, y):
        self.net_.fit(X, y, epochs=1, batch_size=len(X), verbose=0)  # expect: fit-in-loop
        return self
