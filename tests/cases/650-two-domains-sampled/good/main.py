import tensorflow as tf

def pictures(folder):
    ds = tf.data.Dataset.load(folder).cache()
    return ds.shuffle(1000).repeat().batch(1)

def main():
    horses, zebras = pictures("trainA"), pictures("trainB")
    unpaired = tf.data.Dataset.sample_from_datasets([horses.map(lambda x: (x, [0.0])), zebras.map(lambda x: (x, [1.0]))])
    critic = tf.keras.models.load_model("domain_critic.keras")
    critic.fit(unpaired, steps_per_epoch=1000, epochs=40)

main()
