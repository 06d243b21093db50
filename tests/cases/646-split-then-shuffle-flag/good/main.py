import tensorflow as tf

def mix(ds, *, every_epoch):
    return ds.shuffle(5000, seed=7, reshuffle_each_iteration=every_epoch)

def split(ds, n_val):
    ds = mix(ds, every_epoch=False)
    return mix(ds.skip(n_val), every_epoch=True), ds.take(n_val)

(x, y), _ = tf.keras.datasets.mnist.load_data()
train, val = split(tf.data.Dataset.from_tensor_slices((x, y)), 5000)
model = tf.keras.models.load_model("digits.keras")
model.fit(train.batch(64), validation_data=val.batch(64), epochs=10)
