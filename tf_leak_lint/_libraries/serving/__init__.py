"""Model servers and cloud functions."""
