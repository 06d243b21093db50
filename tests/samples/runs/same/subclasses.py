from common import digest, keras, show, tf, x, y


class Logged(keras.layers.Layer):
    def __call__(self, *args, **kwargs):
        print("the mixin is called")
        return super().__call__(*args, **kwargs)


class Net(keras.Model, Logged):
    def __init__(self, units=2, **kwargs):
        super().__init__(**kwargs)
        self.dense = keras.layers.Dense(units)

    def call(self, inputs):
        return self.dense(inputs)

    def get_config(self):
        return {"units": self.dense.units}


class OwnCompile(Net):
    def compile(self, rate):
        keras.Model.compile(self, keras.optimizers.SGD(rate), "mse")


class Built(keras.Model):
    def __init__(self, units):
        inputs = keras.Input((4,))
        super().__init__(inputs, keras.layers.Dense(units)(inputs))


def trained(model, *settings):
    model.compile(*settings)
    return model.fit(x, y, verbose=0).history, digest(model)


def reloaded(model):
    model.save("own.keras")
    return keras.models.load_model("own.keras", {"OwnCompile": OwnCompile}).count_params()


show("mixin", lambda: Net()(x).shape)
own = OwnCompile(1)
show("own compile", lambda: trained(own, 0.1))
show("not compiled again", lambda: reloaded(own))
show("automatic config", lambda: keras.Model.get_config(Net(5, name="net")))
show("functional", lambda: Built(2).get_config().keys())
