"""streamlit-webrtc."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import FRAME, registers

library = Library("streamlit_webrtc")
library.function("streamlit_webrtc.webrtc_streamer")(
    registers(FRAME, None, "video_frame_callback", "audio_frame_callback")
)
library.calls_overrides("streamlit_webrtc.*Base", {"recv": FRAME, "transform": FRAME})
