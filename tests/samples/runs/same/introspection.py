"""Everything that the probe wraps looks as it did."""
import inspect, os, pickle, sys, warnings
from common import keras, show, small, tf

model = small()
objects = (model, model.optimizer, model.layers[0], keras.callbacks.CallbackList(), tf.function(len))
classes = [*map(type, objects), tf.data.Dataset, tf.GradientTape, tf.Graph, tf.compat.v1.Session]
for kind in classes:
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        owners = [base.__name__ for base in kind.__mro__ if name in vars(base)]
        spec = inspect.getfullargspec(method)
        show(f"{kind.__name__}.{name}", lambda: (owners, spec[:3], [*inspect.signature(method).parameters]))
for function in (keras.Model.fit, keras.Model.compile, keras.backend.clear_session, os._exit):
    show("pickled", lambda: pickle.loads(pickle.dumps(function)) is function)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    keras.layers.Dense(2, input_shape=(4,))
    show("decay", lambda: keras.optimizers.SGD(decay=0.1).name)
print([(os.path.basename(each.filename), each.lineno) for each in caught])
