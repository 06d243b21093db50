import numpy as np
import tensorflow as tf
from sklearn.metrics import classification_report

def make_dataset(x, y):
    return tf.data.Dataset.from_tensor_slices((x, y)).shuffle(2048).batch(32)

def report(model, ds):
    guessed = model.predict(ds).argmax(axis=1)  # expect: reshuffled-pairing
    truth = np.concatenate([labels.numpy() for _, labels in ds])
    print(classification_report(truth, guessed))

beats = np.load("ecg_test.npz")
report(tf.keras.models.load_model("ecg.keras"), make_dataset(beats["x"], beats["y"]))
