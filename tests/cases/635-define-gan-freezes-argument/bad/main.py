import numpy as np
from keras import Input, Sequential, layers

def define_discriminator():
    d = Sequential([Input((30,)), layers.Dense(50, "relu"), layers.Dense(1, "sigmoid")])
    d.compile(loss="binary_crossentropy", optimizer="adam")
    return d

def define_gan(g, d):
    d.trainable = False  # expect: frozen-after-compile
    gan = Sequential([g, d])
    gan.compile(loss="binary_crossentropy", optimizer="adam")
    return gan

def train(g, d, gan, real):
    for step in range(10000):
        z = np.random.randn(len(real), 5)
        d.train_on_batch(real, np.ones(len(real)))
        d.train_on_batch(g.predict_on_batch(z), np.zeros(len(real)))
        gan.train_on_batch(z, np.ones(len(real)))

g, d = Sequential([Input((5,)), layers.Dense(30)]), define_discriminator()
train(g, d, define_gan(g, d), np.load("fraud_rows.npy"))
