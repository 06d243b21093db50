import gym
import tensorflow as tf
from policy import Greedy

env = gym.make("Acrobot-v1")
policy = Greedy(tf.keras.models.load_model("q.h5"))
for episode in range(300):
    obs, done = env.reset(), False
    while not done:
        obs, reward, done, _ = env.step(policy.act(obs))
