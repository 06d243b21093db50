import tensorflow as tf

def excite(x):
    pooled = tf.keras.layers.GlobalAveragePooling2D(keepdims=True)(x)
    gate = tf.keras.layers.Dense(x.shape[-1], activation="sigmoid")(pooled)  # expect: layer-in-call
    return x * gate
