import tensorflow as tf
from pyspark.sql import SparkSession
from sklearn.neighbors import KNeighborsClassifier

dataset = SparkSession.builder.getOrCreate().read.parquet("events")
dataset.cache()
dataset.take(1)
frame = dataset.toPandas()
encoder = tf.keras.models.load_model("encoder.keras")
codes = encoder.predict(frame.drop(columns="kind").to_numpy())
for step in range(100, len(codes)):
    model = KNeighborsClassifier().fit(codes[step - 100:step], frame["kind"][step - 100:step])
    print(model.predict(codes[step:step + 1]))
