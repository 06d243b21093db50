import copy, pickle
from common import digest, keras, show, small, tf, x, y


@tf.function
def named(args, kwargs, original, call):
    return args + kwargs + original + call


class Counter(tf.Module):
    @tf.function(jit_compile=True)
    def double(self, value):
        return 2 * value


def applied():
    model = small("sgd")
    model.optimizer.build(model.trainable_variables)
    update = tf.function(model.optimizer.apply_gradients)
    variable = tf.Variable(1.0)
    tf.function(keras.optimizers.SGD(0.5).apply_gradients)([(tf.constant(1.0), variable)])
    return update.python_function.__name__, float(variable)


def in_a_session():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        return session.run(fetches=tf.constant(2) * 3)


def shuffled():
    data = tf.data.Dataset.range(6).cache(filename="").shuffle(buffer_size=6).map(lambda n: n * 2)
    return [[int(n) for n in data] for _ in range(2)], tf.random.uniform([2]).numpy()


model = small()
show("keywords", lambda: named(args=1, kwargs=2, original=3, call=4))
show("model", lambda: tf.function(model)(x[:1]).numpy())
show("translated", lambda: tf.autograph.to_code(type(model).__call__).split("(")[0])
show("nested", lambda: tf.function(named)(1, 2, 3, 4))
show("method", lambda: Counter().double(value=tf.ones(2)))
show("update", applied)
show("session", in_a_session)
show("data", shuffled)
show("traces", named.experimental_get_tracing_count)
