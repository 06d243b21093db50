def partition(ds, share=0.8):
    cut = int(len(ds) * share)
    train = ds.take(cut)
    held_out = ds.skip(cut)  # expect: split-after-reshuffle
    return train, held_out
