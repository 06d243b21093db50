import json
import numpy as np
from kafka import KafkaConsumer
from tensorflow import keras
from housekeeping import free_memory

model = keras.models.load_model("fraud.h5")
consumer = KafkaConsumer("payments", value_deserializer=json.loads)
while True:
    message = next(consumer)
    print(model.predict_on_batch(np.array([message.value["features"]])))
    free_memory()
