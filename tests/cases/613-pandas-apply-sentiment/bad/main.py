import pandas as pd
from tensorflow import keras

model = keras.models.load_model("sentiment.keras")

def _score(ids):
    padded = keras.utils.pad_sequences([ids], maxlen=80)
    return model.predict(padded, verbose=0).item()  # expect: predict-in-loop

reviews = pd.read_parquet("reviews.parquet")
reviews["score"] = reviews["token_ids"].apply(lambda ids: _score(ids))
reviews.to_csv("scored.csv")
