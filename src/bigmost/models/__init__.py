"""Networks, one per file. Architecture `cnn-lstm` is the class `Network` in `cnn_lstm.py`."""
