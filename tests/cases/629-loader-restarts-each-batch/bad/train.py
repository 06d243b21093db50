import keras
from loader import Loader

(x, y), _ = keras.datasets.fashion_mnist.load_data()
loader = Loader(x, y)
model = keras.models.load_model("fashion.keras")
for step in range(3000):
    images, labels = loader.get_batch()
    model.train_on_batch(images, labels)
