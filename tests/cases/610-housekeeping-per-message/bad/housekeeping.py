import gc
from tensorflow.keras import backend

def free_memory():
    backend.clear_session()  # expect: clear-session-in-loop
    gc.collect()
