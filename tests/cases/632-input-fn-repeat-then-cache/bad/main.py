import tensorflow as tf

SPEC = {"x": tf.io.FixedLenFeature([39], tf.float32), "y": tf.io.FixedLenFeature([], tf.int64)}

def input_fn(files, training):
    ds = tf.data.TFRecordDataset(files)
    if training:
        ds = ds.repeat()
    ds = ds.batch(512).map(lambda raw: tf.io.parse_example(raw, SPEC))
    ds = ds.cache()  # expect: endless-cache
    return ds.map(lambda row: (row["x"], row["y"]))

model = tf.keras.models.load_model("clicks.keras")
model.fit(input_fn(["day0.tfrecord"], training=True), steps_per_epoch=4000, epochs=8)
