import tensorflow as tf

def scale(x, y):
    return tf.cast(x, tf.float32) / 255.0, y

def shrink(x, y):
    return tf.image.resize(x, (24, 24)), y

def flip(x, y):
    return tf.image.random_flip_left_right(x), y

def build(ds, training, stages=(scale, shrink)):
    for stage in stages:
        ds = ds.map(stage)
    if not training:
        ds = ds.cache()
    if training:
        ds = ds.cache().shuffle(4096).repeat().map(flip)
    return ds.batch(128)

train, test = (tf.data.Dataset.load(p) for p in ("train", "test"))
model = tf.keras.models.load_model("small.keras")
model.fit(build(train, True), validation_data=build(test, False), steps_per_epoch=390, epochs=30)
