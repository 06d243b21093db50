"""The versions of TensorFlow and Keras, and the back end, that the files of a project fix."""
