import cv2
from matting import Matter

def masks(source, matter):
    capture = cv2.VideoCapture(source)
    while capture.isOpened():
        ok, frame = capture.read()
        if not ok:
            return
        yield matter(cv2.resize(frame, (256, 256))).numpy()

for mask in masks("talk.mp4", Matter()):
    cv2.imshow("mask", mask)
