"""A third study, which a test installs: is the number of squares odd or even?"""
