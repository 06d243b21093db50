import copy, pickle
from common import digest, keras, show, small, tf, x, y

model = small()
model.fit(x, y, verbose=0)


def resumed(loaded):
    return loaded.train_on_batch(x, y), int(loaded.optimizer.iterations), digest(loaded)


def reloaded(name):
    model.save(name)
    return keras.models.load_model(name)


def restored():
    path = tf.train.Checkpoint(model=model).save("checkpoint/state")
    other = small()
    tf.train.Checkpoint(model=other).restore(path).expect_partial()
    return digest(other)


def exported():
    model = small()
    model.export("exported", verbose=False) if hasattr(keras, "ops") else model.export("exported")
    loaded = tf.saved_model.load("exported")
    return loaded.serve(x[:1]).numpy()


show("h5", lambda: digest(reloaded("model.h5")))
show("pickle", lambda: resumed(pickle.loads(pickle.dumps(model))))
show("deepcopy", lambda: copy.deepcopy(model).optimizer.get_config())
show("clone", lambda: digest(keras.models.clone_model(model)))
show("json", lambda: keras.models.model_from_json(model.to_json()).to_json())
show("checkpoint", restored)
print("export", exported())
