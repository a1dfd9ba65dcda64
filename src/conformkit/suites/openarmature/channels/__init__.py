"""What a driver records. Each module lists its channels in `CHANNELS`."""
