import tensorflow as tf

model = tf.keras.models.load_model("churn.keras")
train, valid = (tf.data.Dataset.load(p).batch(256) for p in ("train", "valid"))
train_loss, valid_auc = tf.keras.metrics.Mean(), tf.keras.metrics.AUC()

@tf.function
def check(x, y):
    valid_auc.update_state(y, model(x, training=False))

for epoch in range(25):
    train_loss.reset_state()
    for x, y in train:
        train_loss(model.train_on_batch(x, y))
    for x, y in valid:
        check(x, y)
    print("loss", train_loss.result().numpy())
    print("auc", valid_auc.result().numpy())  # expect: metric-not-reset
