"""A study of one's own: images, with sentences and answers in a CSV file."""
