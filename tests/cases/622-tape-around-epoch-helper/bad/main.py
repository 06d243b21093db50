import tensorflow as tf

def total_loss(net, batches):
    total = 0.0
    for x, y in batches:
        total += tf.reduce_sum(tf.square(net(x, training=True) - y))  # allow: eager-model-call
    return total

net = tf.keras.models.load_model("depth.keras")
optimizer = tf.keras.optimizers.Adam()
batches = tf.data.Dataset.load("rooms").batch(8)
for epoch in range(5):
    with tf.GradientTape() as tape:  # expect: tape-spans-loop  # allow: eager-train-step
        loss = total_loss(net, batches)
    optimizer.apply_gradients(zip(tape.gradient(loss, net.trainable_weights), net.trainable_weights))
