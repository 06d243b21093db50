import tensorflow as tf

net = tf.keras.models.load_model("tagger.keras")

def warmed_up(step):
    return tf.keras.optimizers.Adam(1e-3 * min(1.0, (step + 1) / 500))  # expect: optimizer-in-loop

@tf.function
def gradients(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(net(x, training=True) - y))
    return tape.gradient(loss, net.trainable_weights)

def update(step, x, y):
    warmed_up(step).apply_gradients(zip(gradients(x, y), net.trainable_weights))

for step, (x, y) in enumerate(tf.data.Dataset.load("tags").batch(32).repeat(5)):
    update(step, x, y)
