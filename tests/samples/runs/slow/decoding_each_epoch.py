import tensorflow as tf

jpeg = tf.io.encode_jpeg(tf.cast(tf.random.uniform((800, 800, 3)) * 255, tf.uint8))
ds = tf.data.Dataset.from_tensors((jpeg, 1.0)).repeat(96)
ds = ds.map(lambda data, label: (tf.io.decode_jpeg(data, 3), label))  # cause: input, `.cache()` after the `map` at decoding_each_epoch.py:6
ds = ds.map(lambda picture, label: (tf.image.resize(picture, (8, 8)), label))
ds = ds.shuffle(8)
ds = ds.map(lambda picture, label: (tf.image.random_flip_left_right(picture), label))
model = tf.keras.Sequential([tf.keras.layers.Flatten(), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(ds.batch(8), epochs=4, verbose=0)
