import tensorflow as tf
from splits import partition

images = tf.keras.utils.image_dataset_from_directory("PlantVillage", seed=123, image_size=(128, 128))
train, val = partition(images)
model = tf.keras.applications.MobileNetV2(weights=None, classes=3, input_shape=(128, 128, 3))
model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(train, validation_data=val, epochs=20)
