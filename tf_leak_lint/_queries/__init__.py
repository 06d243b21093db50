"""The one surface that rules and fixes use. `Program` is the way in."""
