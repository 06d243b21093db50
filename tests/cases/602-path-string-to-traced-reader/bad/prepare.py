from pathlib import Path
import numpy as np
import audio

for wav in sorted(Path("commands").rglob("*.wav")):
    np.save(wav.with_suffix(".npy"), audio.features(wav))
