import tensorflow as tf
import settings

def integrate(angle, speed):
    for _ in range(settings.SUBSTEPS):  # expect: unrolled-loop
        speed -= settings.DT * 9.81 * tf.sin(angle)
        angle += settings.DT * speed
    return angle

@tf.function
def miss(speed):
    return tf.square(integrate(tf.zeros_like(speed), speed) - 1.0)

print(miss(tf.linspace(0.0, 5.0, 64)))
