import numpy as np
import tensorflow as tf
from sklearn.metrics import confusion_matrix

def outcomes(model, ds):
    for images, labels in ds:
        yield labels.numpy(), model.predict_on_batch(images).argmax(-1)

birds = tf.keras.utils.image_dataset_from_directory("birds/test")
model = tf.keras.models.load_model("birds.keras")
truth, guessed = map(np.concatenate, zip(*outcomes(model, birds)))
print(confusion_matrix(truth, guessed))
print("mean confidence", model.predict(birds).max(-1).mean())
