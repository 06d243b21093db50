import tensorflow as tf

class Experiment:
    def __init__(self, model, x, y):
        self.model = model
        self.rows = tf.data.Dataset.from_tensor_slices((x, y))

    def start_epoch(self):
        self.rows = self.rows.shuffle(10000)  # expect: dataset-rechained

    def run(self, epochs=200):
        for epoch in range(epochs):
            self.start_epoch()
            for x, y in self.rows.batch(64):
                self.model.train_on_batch(x, y)

(x, y), _ = tf.keras.datasets.mnist.load_data()
Experiment(tf.keras.models.load_model("mlp.keras"), x, y).run()
