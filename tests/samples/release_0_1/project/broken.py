import tensorflow as tf

def (:
