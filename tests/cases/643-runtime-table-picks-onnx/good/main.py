import cv2

def keras_runner(path):
    import tensorflow as tf
    forward = tf.function(tf.keras.models.load_model(path))
    return lambda x: forward(x).numpy()

def onnx_runner(path):
    import onnxruntime
    sess = onnxruntime.InferenceSession(path)
    return lambda x: sess.run(None, {"input": x * 2 - 1})[0]

RUNNERS = {"keras": keras_runner, "onnx": onnx_runner}
run = RUNNERS["onnx"]("pose.onnx")
camera = cv2.VideoCapture(0)
while True:
    print(run(cv2.resize(camera.read()[1], (192, 192))[None].astype("float32") / 255))
