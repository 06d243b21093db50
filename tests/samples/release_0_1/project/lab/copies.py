import tensorflow as tf

model = tf.keras.models.load_model("model.keras")
while True:
    values = model.predict(observe())
    values = model.predict(observe())
    tf.keras.backend.clear_session()
