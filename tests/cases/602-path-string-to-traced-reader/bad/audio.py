import tensorflow as tf

@tf.function
def spectrogram(filename):
    wave, _ = tf.audio.decode_wav(tf.io.read_file(filename), desired_samples=16000)
    return tf.abs(tf.signal.stft(wave[:, 0], 255, 128))

def features(path):
    return spectrogram(str(path)).numpy()  # expect: python-arg-retrace
