import numpy as np
from flask import Flask, request
from tensorflow import keras

class Shelf(dict):
    def __missing__(self, language):
        model = self[language] = keras.models.load_model(f"models/{language}.keras")
        return model

app, shelf = Flask(__name__), Shelf()

@app.post("/tag/<language>")
def tag(language):
    return {"tags": shelf[language].predict_on_batch(np.array(request.json)).tolist()}
