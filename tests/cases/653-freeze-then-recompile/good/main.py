import keras
import tensorflow as tf

base = keras.applications.EfficientNetB0(include_top=False, pooling="avg")
model = keras.Sequential([base, keras.layers.Dense(4, activation="softmax")])
train = tf.keras.utils.image_dataset_from_directory("weather", image_size=(224, 224))

def stage(thaw, rate, epochs):
    base.trainable = thaw
    model.compile(keras.optimizers.Adam(learning_rate=rate), "sparse_categorical_crossentropy")
    model.fit(train, epochs=epochs)

for thaw, rate, epochs in [(False, 1e-3, 5), (True, 1e-5, 15)]:
    stage(thaw, rate, epochs)
model.trainable = False
model.save("weather.keras")
