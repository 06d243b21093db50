import tensorflow as tf

def read(path):
    return tf.image.convert_image_dtype(tf.io.decode_png(tf.io.read_file(path), 1), tf.float32)

def folder(name):
    return tf.data.Dataset.list_files(f"lungs/{name}/*.png").map(read)

pairs = tf.data.Dataset.zip((folder("scans"), folder("masks")))  # expect: reshuffled-pairing
unet = tf.keras.models.load_model("unet.keras")
unet.fit(pairs.batch(4), epochs=30)
