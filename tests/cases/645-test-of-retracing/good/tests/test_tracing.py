import numpy as np
import tensorflow as tf

class TracingTest(tf.test.TestCase):
    def test_scalars_retrace(self):
        traces = 0

        @tf.function
        def double(x):
            nonlocal traces
            traces += 1
            return x * 2

        for i in range(60):
            double(i)
        self.assertEqual(traces, 60)

    def test_any_width(self):
        for width in range(1, 80):
            model = tf.keras.Sequential([tf.keras.layers.Dense(width)])
            self.assertEqual(model.predict(np.ones((1, 3))).shape, (1, width))
