import numpy as np
import rospy
from keras.models import load_model
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float32

class Avoider:
    def __init__(self):
        self.net = load_model("avoid.h5")
        self.out = rospy.Publisher("turn", Float32, queue_size=1)
        rospy.Subscriber("scan", LaserScan, self._on_scan)

    def _turn(self, ranges):
        return self.net.predict(ranges.reshape(1, 360))[0, 0]  # expect: predict-in-loop

    def _on_scan(self, scan):
        self.out.publish(self._turn(np.array(scan.ranges)))

rospy.init_node("avoider")
node = Avoider()
rospy.spin()
